#include "report/present/shortlist.h"

#include <algorithm>
#include <iterator>
#include <set>

namespace nightjar {

std::vector<PrNumber> Shortlist(std::span<const PrNumber> numbers, size_t count, std::span<const PrNumber> foremost) {
  if (numbers.size() <= count) return {numbers.begin(), numbers.end()};
  std::vector<PrNumber> sorted(numbers.begin(), numbers.end());
  std::ranges::sort(sorted);
  std::set<PrNumber> chosen;
  for (const std::span<const PrNumber> candidates : {foremost, numbers}) {
    for (auto one = candidates.begin(); one != candidates.end() && chosen.size() < count; ++one) {
      if (std::ranges::binary_search(sorted, *one)) chosen.insert(*one);
    }
  }
  std::vector<PrNumber> kept;
  std::ranges::copy_if(numbers, std::back_inserter(kept), [&](PrNumber number) { return chosen.contains(number); });
  return kept;
}

}  // namespace nightjar
