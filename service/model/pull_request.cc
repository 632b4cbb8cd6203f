#include "model/pull_request.h"

#include <limits>

#include "base/text.h"

namespace nightjar {

std::optional<PrNumber> LeadingPullNumber(std::string_view text) {
  const auto number = ParseInteger(text.substr(0, text.find_first_not_of("0123456789")));
  if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return PrNumber(static_cast<int>(*number));
}

}  // namespace nightjar
