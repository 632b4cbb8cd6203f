#pragma once

#include <chrono>

namespace nightjar {

// From now on, an allocation that fails is noted before it throws.
void NoteFailedAllocations();

// True if an allocation has failed within the last few seconds, or an upload's worth of memory cannot be had now.
bool IsOutOfMemory(std::chrono::steady_clock::time_point now);

}  // namespace nightjar
