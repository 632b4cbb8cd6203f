#pragma once

#include <vector>

namespace nightjar {

// The index of an item to fill: one from the free list, else a new one at the end.
template <typename Items, typename Index>
Index TakeSlot(Items& items, std::vector<Index>& free) {
  if (free.empty()) {
    items.emplace_back();
    return static_cast<Index>(items.size() - 1);
  }
  const Index index = free.back();
  free.pop_back();
  return index;
}

}  // namespace nightjar
