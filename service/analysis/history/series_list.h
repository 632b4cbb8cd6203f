#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace nightjar {

using SeriesId = uint32_t;

// A list of series that also knows where each stands in it.
class SeriesList {
 public:
  void Append(SeriesId id) {
    if (id >= indexes_.size()) indexes_.resize(id + 1, kAbsent);
    indexes_[id] = static_cast<uint32_t>(ids_.size());
    ids_.push_back(id);
  }

  std::optional<size_t> IndexOf(SeriesId id) const {
    if (id >= indexes_.size() || indexes_[id] == kAbsent) return std::nullopt;
    return indexes_[id];
  }

  SeriesId operator[](size_t index) const { return ids_[index]; }
  auto begin() const { return ids_.begin(); }
  auto end() const { return ids_.end(); }
  size_t size() const { return ids_.size(); }
  bool empty() const { return ids_.empty(); }

 private:
  static constexpr uint32_t kAbsent = std::numeric_limits<uint32_t>::max();

  std::vector<SeriesId> ids_;
  std::vector<uint32_t> indexes_;  // By id.
};

}  // namespace nightjar
