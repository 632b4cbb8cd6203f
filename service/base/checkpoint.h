#pragma once

#include <cstddef>
#include <functional>

namespace nightjar {

// Cooperative cancellation. A loop that can run long calls this at each step, and it throws if whoever the thread works
// for has given up. So call it only where an exception leaves nothing shared half done. `kept_bytes` is about how much
// more memory the work now holds. Outside a CheckpointScope it does nothing.
void Checkpoint(size_t kept_bytes = 0);

// While it lives, this thread's checkpoints call `check`, unless that is empty.
class CheckpointScope {
 public:
  using Check = std::function<void(size_t kept_bytes)>;

  explicit CheckpointScope(Check check);
  CheckpointScope(const CheckpointScope&) = delete;
  ~CheckpointScope();

 private:
  const Check check_;
  const Check* const outer_;
};

}  // namespace nightjar
