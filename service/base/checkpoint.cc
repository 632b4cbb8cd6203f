#include "base/checkpoint.h"

#include <utility>

namespace nightjar {
namespace {

thread_local const CheckpointScope::Check* current_check = nullptr;

}  // namespace

void Checkpoint(size_t kept_bytes) {
  if (current_check != nullptr && *current_check) (*current_check)(kept_bytes);
}

CheckpointScope::CheckpointScope(Check check) : check_(std::move(check)), outer_(current_check) {
  current_check = &check_;
}

CheckpointScope::~CheckpointScope() { current_check = outer_; }

}  // namespace nightjar
