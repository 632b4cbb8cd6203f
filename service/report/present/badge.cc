#include "report/present/badge.h"

#include <fmt/format.h>

#include "base/embedded.h"
#include "base/text.h"

namespace nightjar {
namespace {

std::pair<std::string, std::string_view> BadgeTextAndColour(const BranchState& state) {
  constexpr std::string_view kRed = "#bb1f2c", kAmber = "#8a5a00", kGreen = "#146c36", kGrey = "#596175";
  switch (state.kind) {
    case BranchState::Kind::kNoData:
      return {"no data", kGrey};
    case BranchState::Kind::kFailing:
      return {"failing", kRed};
    case BranchState::Kind::kRegressed:
      return {Counted(state.open_regressions, "open regression"), kRed};
    case BranchState::Kind::kStale:
      return {"stale", kAmber};
    case BranchState::Kind::kIncomplete:
      return {"incomplete", kAmber};
    case BranchState::Kind::kSound:
      break;
  }
  return {"no open regression", kGreen};
}

}  // namespace

std::string RenderBadge(const BranchState& state) {
  // In pixels. The image fits its text to this width, whatever font the reader has.
  constexpr size_t kLabelWidth = 82, kLetterWidth = 6, kMargin = 6;
  const auto [text, colour] = BadgeTextAndColour(state);
  const size_t text_width = kLetterWidth * text.size();
  return fmt::format(fmt::runtime(FindEmbedded("templates/api/badge.svg").value_or("")), fmt::arg("text", text),
                     fmt::arg("colour", colour), fmt::arg("text_width", text_width),
                     fmt::arg("width", kLabelWidth + text_width + 2 * kMargin));
}

}  // namespace nightjar
