#include "model/post.h"

#include <algorithm>
#include <array>

namespace nightjar {
namespace {

constexpr std::array kPostKindNames = {"verdict",
                                       "regression-alert",
                                       "failure-alert",
                                       "label",
                                       "check",
                                       "alarm",
                                       "pool-edit",
                                       "summary",
                                       "slack",
                                       "slack-failure",
                                       "silence",
                                       "slack-silence",
                                       "bisect",
                                       "reply",
                                       "regression-issue",
                                       "failure-issue",
                                       "issue-state",
                                       "regression-told",
                                       "issue-audience",
                                       "slack-audience",
                                       "regression-audience"};
static_assert(kPostKindNames.size() == static_cast<size_t>(PostKind::kRegressionAudience) + 1);

}  // namespace

std::string_view Name(PostKind kind) { return kPostKindNames.at(static_cast<size_t>(kind)); }

std::optional<PostKind> ParsePostKind(std::string_view name) {
  const auto* found = std::ranges::find(kPostKindNames, name);
  if (found == kPostKindNames.end()) return std::nullopt;
  return static_cast<PostKind>(found - kPostKindNames.begin());
}

std::string Name(const PostKey& key) {
  std::string name(Name(key.kind));
  if (key.pr) name += fmt::format(":{}", *key.pr);
  if (!key.branch.empty()) name += ":" + key.branch;
  if (!key.commit.empty()) name += ":" + key.commit;
  if (key.serial != 0) name += fmt::format(":{}", key.serial);
  return name;
}

}  // namespace nightjar
