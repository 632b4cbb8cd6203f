#include "forge/rest_forge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "forge/payloads.h"
#include "model/results.h"

namespace nightjar {
namespace {

nlohmann::json ListOf(const HttpReply& reply) {
  nlohmann::json list = JsonOf(reply);
  if (!list.is_array() && !list.is_null()) {
    throw ForgeError(ForgeError::Kind::kUnsure, "the forge's reply is not a list");
  }
  return list;
}

// With a personal token our author is also a person, who may quote a comment of ours or write about the marker.
bool HoldsMarker(std::string_view body, std::string_view marker) {
  const std::vector<std::string_view> lines = Split(Trim(body), '\n');
  const std::string_view last = lines.back();
  return lines.front().starts_with(marker) || (last.ends_with(marker) && !last.starts_with('>'));
}

}  // namespace

bool IsRepoName(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_' || c == '.' || c == '/'; };
  return !name.starts_with('/') && !name.ends_with('/') && std::count(name.begin(), name.end(), '/') == 1 &&
         std::all_of(name.begin(), name.end(), plain);
}

HttpReply RestForge::Call(const std::string& method, const std::string& path, const std::string& body) {
  return client_.Call(name_, {method, fmt::format("/repos/{}/{}", name_, path), body});
}

void RestForge::ForEach(const std::string& path, const std::function<void(const nlohmann::json&)>& visit) {
  const char joiner = path.find('?') == std::string::npos ? '?' : '&';
  for (std::string page = fmt::format("/repos/{}/{}{}{}", name_, path, joiner, spelling().full_page); !page.empty();) {
    const HttpReply reply = client_.Call(name_, {"GET", page});
    const nlohmann::json items = ListOf(reply);
    for (const nlohmann::json& item : items) visit(item);
    page = items.empty() ? "" : client_.NextPage(reply);
  }
}

RepoDescription RestForge::Describe(std::optional<int64_t> known_id) {
  HttpReply reply;
  try {
    reply = client_.Call(name_, {"GET", "/repos/" + name_, "", described_etag_});
  } catch (const ForgeError& error) {
    // The old name may now be a repository's that we cannot see.
    if (error.kind != ForgeError::Kind::kNotFound || !known_id) throw;
  }
  if (reply.status == 304) return described_;
  described_etag_.clear();
  const bool name_reused = known_id && (!reply.Ok() || IntegerAt(JsonOf(reply), "/id") != known_id);
  const auto by_id = [&] { reply = client_.Call(name_, {"GET", fmt::format("/repositories/{}", *known_id)}); };
  if (name_reused && !reply.Ok()) {
    by_id();
  } else if (name_reused && !IgnoringNotFound(by_id)) {
    throw ForgeError(ForgeError::Kind::kRefused,
                     fmt::format("the repository with id {} is gone, and another has its name; to watch that one, with "
                                 "a history of its own, set id = {} in [[repos]]",
                                 *known_id, IntegerAt(JsonOf(reply), "/id").value_or(0)));
  }
  const nlohmann::json repo = JsonOf(reply);
  described_ = {IntegerAt(repo, "/id").value_or(0), TextAt(repo, "/full_name"), At(repo, "/archived") == true,
                At(repo, "/permissions/admin") == true, HasIssues(repo)};
  if (described_.id <= 0 || !IsRepoName(described_.name)) {
    throw ForgeError(ForgeError::Kind::kRefused, "the forge's reply describes no repository; is api_url right?");
  }
  if (described_.name == name_ && !name_reused) described_etag_ = reply.Header("etag");
  name_ = described_.name;
  return described_;
}

std::string RestForge::GitToken() { return client_.Token(name_); }

void RestForge::ForgetGitToken() { client_.ForgetToken(name_); }

std::string RestForge::BranchTip(const std::string& branch) {
  KnownTip& known = tips_[branch];
  const HttpReply reply =
      client_.Call(name_, {"GET", fmt::format("/repos/{}/branches/{}", name_, UrlEncode(branch)), "", known.etag});
  if (reply.status == 304) return known.commit;
  const nlohmann::json found = JsonOf(reply);
  // GitHub answers for a renamed branch under its old name too.
  if (TextAt(found, "/name") != branch) throw ForgeError(ForgeError::Kind::kNotFound, "the branch was renamed");
  known = {reply.Header("etag"), TextAt(found, spelling().tip_of_branch)};
  return known.commit;
}

PullPage RestForge::RecentPulls(const std::string& page, const std::string& etag) {
  const std::string first =
      fmt::format("/repos/{}/pulls?state=all&{}&{}", name_, spelling().latest_first, spelling().full_page);
  const HttpReply reply = client_.Call(name_, {"GET", page.empty() ? first : page, "", etag});
  if (reply.status == 304) return {.etag = etag, .unchanged = true};
  PullPage result{.etag = reply.Header("etag")};
  for (const nlohmann::json& item : ListOf(reply)) {
    if (auto pull = PullOf(item)) (pull->Merged() ? result.merged : result.unmerged).push_back(std::move(*pull));
    const Time updated = TimeAt(item, "/updated_at").value_or(0);
    result.newest_update = std::max(updated, result.newest_update.value_or(updated));
    result.oldest_update = std::min(updated, result.oldest_update.value_or(updated));
  }
  if (result.oldest_update) result.next = client_.NextPage(reply);
  return result;
}

std::optional<ForgePull> RestForge::FindPull(PrNumber number) {
  auto pull = PullOf(JsonOf(Call("GET", fmt::format("pulls/{}", number))));
  if (pull && pull->Merged()) CompletePull(*pull);
  return pull;
}

std::string RestForge::AuthorOf(PrNumber number) {
  return TextAt(JsonOf(Call("GET", fmt::format("pulls/{}", number))), "/user/login");
}

std::pair<std::vector<ChatCommand>, Time> RestForge::CommandsSince(Time since) {
  std::vector<ChatCommand> commands;
  Time latest = since;
  ForEach("issues/comments?since=" + UrlEncode(FormatTime(since)), [&](const nlohmann::json& comment) {
    latest = std::max(latest, TimeAt(comment, "/updated_at").value_or(since));
    // Only its address says whether a comment is on a PR: ".../pull/12#issuecomment-3", or "pulls" on Gitea.
    const std::string url = TextAt(comment, "/html_url");
    const std::vector<std::string_view> parts = Split(std::string_view(url).substr(0, url.find('#')), '/');
    const bool on_pull = parts.size() > 2 && parts[parts.size() - 2].starts_with("pull");
    // An edited comment may hold words that its author never wrote.
    const bool unedited = TextAt(comment, "/created_at") == TextAt(comment, "/updated_at");
    if (parts.size() <= 2 || !unedited) return;
    if (auto command = CommandOf(comment, ParseInteger(parts.back()), on_pull)) commands.push_back(std::move(*command));
  });
  return {commands, latest};
}

std::string RestForge::PermissionOf(const std::string& login) {
  return TextAt(JsonOf(Call("GET", fmt::format("collaborators/{}/permission", UrlEncode(login)))), "/permission");
}

bool RestForge::HasWriteAccess(const std::string& login) {
  std::string level;
  IgnoringNotFound([&] { level = PermissionOf(login); });
  return level == "write" || level == "maintain" || level == "admin" || level == "owner";
}

bool RestForge::IsOurs(const nlohmann::json& post, std::string_view marker) {
  const ForgeIdentity self = client_.Identity();
  // An App may also act for a user, and that post is the user's.
  const bool by_app = self.app_id && IntegerAt(post, "/performed_via_github_app/id") == self.app_id &&
                      TextAt(post, "/user/type") == "Bot";
  return (by_app || Lower(TextAt(post, "/user/login")) == Lower(self.login)) &&
         HoldsMarker(TextAt(post, "/body"), marker);
}

std::vector<OwnComment> RestForge::OwnComments(int issue, std::string_view marker, std::optional<Time> since) {
  // Asked first, so that credentials which cannot say who we are fail before the first comment and not after it.
  client_.Identity();
  std::vector<OwnComment> own;
  const std::string query = since ? "?since=" + UrlEncode(FormatTime(*since)) : "";
  ForEach(fmt::format("issues/{}/comments{}", issue, query), [&](const nlohmann::json& comment) {
    if (IsOurs(comment, marker)) own.push_back({IntegerAt(comment, "/id").value_or(0), TextAt(comment, "/body")});
  });
  std::sort(own.begin(), own.end(), [](const OwnComment& a, const OwnComment& b) { return a.id < b.id; });
  // A page boundary can show one comment twice, and it must not be deleted as its own duplicate.
  own.erase(std::unique(own.begin(), own.end(), [](const OwnComment& a, const OwnComment& b) { return a.id == b.id; }),
            own.end());
  return own;
}

int64_t RestForge::CreateComment(int issue, const std::string& body) {
  const auto id =
      IntegerAt(JsonOf(Call("POST", fmt::format("issues/{}/comments", issue), JsonText({{"body", body}}))), "/id");
  if (!id) throw ForgeError(ForgeError::Kind::kUnsure, "the forge gave the new comment no id");
  return *id;
}

void RestForge::EditComment(int, int64_t id, const std::string& body) {
  Call("PATCH", fmt::format("issues/comments/{}", id), JsonText({{"body", body}}));
}

void RestForge::DeleteComment(int, int64_t id) {
  IgnoringNotFound([&] { Call("DELETE", fmt::format("issues/comments/{}", id)); });
}

}  // namespace nightjar
