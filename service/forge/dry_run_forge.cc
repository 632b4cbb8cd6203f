#include "forge/dry_run_forge.h"

#include <fmt/format.h>

namespace nightjar {

int64_t DryRunForge::CreateComment(int issue, const std::string& body) {
  show_(fmt::format("comment on {}#{}", name(), issue), body);
  return --last_id_;
}

void DryRunForge::EditComment(int issue, int64_t, const std::string& body) {
  show_(fmt::format("edit the comment on {}#{}", name(), issue), body);
}

void DryRunForge::DeleteComment(int issue, int64_t id) {
  show_(fmt::format("delete a duplicate on {}#{}", name(), issue), fmt::format("comment {}", id));
}

std::optional<ForgeIssue> DryRunForge::FindIssue(int number) {
  const auto found = issues_.find(number);
  return found != issues_.end() ? found->second : real_->FindIssue(number);
}

int DryRunForge::CreateIssue(const std::string& title, const std::string& body) {
  show_(fmt::format("open an issue in {}", name()), fmt::format("# {}\n\n{}", title, body));
  const int number = --last_id_;
  issues_[number] = {number, title, body, true};
  return number;
}

void DryRunForge::EditIssue(int number, const std::string& body) {
  show_(fmt::format("edit the issue {}#{}", name(), number), body);
  if (const auto issue = FindIssue(number)) (issues_[number] = *issue).body = body;
}

void DryRunForge::SetIssueState(int number, IssueState state) {
  const bool open = state == IssueState::kOpen;
  show_(fmt::format("{} the issue {}#{}", open ? "reopen" : "close", name(), number), "");
  if (const auto issue = FindIssue(number)) (issues_[number] = *issue).open = open;
}

void DryRunForge::SetLabel(PrNumber pr, const std::string& label, const std::vector<std::string>&) {
  show_(fmt::format("set label:{} in {}", pr, name()), label);
}

void DryRunForge::PublishCheck(const CommitCheck& check) {
  show_(fmt::format("set check:{} in {}", check.pr, name()), check.title + (ChecksHaveSummary() ? check.summary : ""));
}

void DryRunForge::DispatchWorkflow(const std::string& workflow, const std::string& ref,
                                   const std::map<std::string, std::string>& inputs) {
  std::string text;
  for (const auto& [key, value] : inputs) text += fmt::format("{}: {}\n", key, value);
  show_(fmt::format("run {} on {} in {}", workflow, ref, name()), text);
}

}  // namespace nightjar
