// The issues that the service opens.
#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "forge/payloads.h"
#include "forge/rest_forge.h"

namespace nightjar {
namespace {

ForgeIssue IssueOf(const nlohmann::json& issue) {
  const std::optional<int> number = PositiveInt(IntegerAt(issue, "/number"));
  if (!number) throw ForgeError(ForgeError::Kind::kUnsure, "the forge gave an issue no number");
  return {*number, TextAt(issue, "/title"), TextAt(issue, "/body"), TextAt(issue, "/state") == "open"};
}

}  // namespace

std::vector<ForgeIssue> RestForge::OwnIssues(std::string_view marker, std::optional<Time> since) {
  // By number, as a page boundary can show one issue twice.
  std::map<int, ForgeIssue> by_number;
  const std::string path =
      fmt::format("issues?state=all&{}{}{}", spelling().issues_by, UrlEncode(client_.Identity().login),
                  since ? "&since=" + UrlEncode(FormatTime(*since)) : "");
  ForEach(path, [&](const nlohmann::json& item) {
    if (At(item, "/pull_request").is_object() || !IsOurs(item, marker)) return;
    const ForgeIssue issue = IssueOf(item);
    by_number[issue.number] = issue;
  });
  std::vector<ForgeIssue> own;
  own.reserve(by_number.size());
  for (auto& [number, issue] : by_number) own.push_back(std::move(issue));
  return own;
}

std::optional<ForgeIssue> RestForge::FindIssue(int number) {
  const auto repo = [&] { return JsonOf(client_.Call(name_, {"GET", "/repos/" + name_})); };
  nlohmann::json found;
  if (!IgnoringNotFound([&] { found = JsonOf(Call("GET", fmt::format("issues/{}", number))); })) {
    constexpr int kGone = 410;
    if (HasIssues(repo())) return std::nullopt;
    throw ForgeError(ForgeError::Kind::kRefused, "the repository's issues are disabled", {}, kGone);
  }
  ForgeIssue issue = IssueOf(found);
  // GitHub redirects to where an issue was transferred, but also to a repository that has just been renamed. Gitea
  // cannot transfer an issue, and leaves this field out.
  const std::string home = Lower(TextAt(found, "/repository_url"));
  const auto is_home = [&](const std::string& name) { return home.ends_with("/" + Lower(name)); };
  issue.transferred = !home.empty() && !is_home(name_) && !is_home(TextAt(repo(), "/full_name"));
  return issue;
}

int RestForge::CreateIssue(const std::string& title, const std::string& body) {
  return IssueOf(JsonOf(Call("POST", "issues", JsonText({{"title", title}, {"body", body}})))).number;
}

void RestForge::EditIssue(int number, const std::string& body) {
  Call("PATCH", fmt::format("issues/{}", number), JsonText({{"body", body}}));
}

void RestForge::SetIssueState(int number, IssueState state) {
  nlohmann::json change = {{"state", state == IssueState::kOpen ? "open" : "closed"}};
  if (state != IssueState::kOpen && spelling().has_state_reason) {
    change["state_reason"] = state == IssueState::kCompleted ? "completed" : "not_planned";
  }
  Call("PATCH", fmt::format("issues/{}", number), JsonText(change));
}

}  // namespace nightjar
