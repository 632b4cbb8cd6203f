#pragma once

#include <algorithm>
#include <cstdint>

namespace nightjar {

// How much to ask for in one statement. It halves when the server finds a slice too large, and doubles again after a
// few that pass, so that one busy moment does not multiply the statements of a whole import.
class SliceSize {
 public:
  static constexpr int kPassesToGrow = 4;

  explicit SliceSize(int64_t most) : most_(most), size_(most) {}

  int64_t Get() const { return size_; }

  // `tried` is at least 2.
  void Refused(int64_t tried) {
    size_ = (tried + 1) / 2;
    passes_ = 0;
  }

  void Passed() {
    if (++passes_ % kPassesToGrow == 0) size_ = std::min(most_, 2 * size_);
  }

 private:
  int64_t most_;
  int64_t size_;
  int passes_ = 0;  // Since the last refusal.
};

}  // namespace nightjar
