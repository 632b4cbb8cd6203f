#include "forge/payloads.h"

#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "forge/forge_error.h"
#include "formats/json/json_reader.h"
#include "model/results.h"
#include "model/revert_clues.h"

namespace nightjar {
namespace {

constexpr size_t kMaxFieldBytes = 1000;

}  // namespace

const nlohmann::json& At(const nlohmann::json& value, std::string_view path) {
  static const nlohmann::json kNull;
  const nlohmann::json* node = &value;
  for (const std::string_view key : Split(path, '/')) {
    if (key.empty()) continue;
    const auto found = node->find(std::string(key));
    if (found == node->end()) return kNull;
    node = &*found;
  }
  return *node;
}

std::string TextAt(const nlohmann::json& value, std::string_view path) {
  const nlohmann::json& found = At(value, path);
  std::string text = found.is_string() ? found.get<std::string>() : "";
  std::erase(text, '\0');
  return text;
}

std::optional<int64_t> IntegerAt(const nlohmann::json& value, std::string_view path) {
  const nlohmann::json& found = At(value, path);
  return found.is_number_integer() ? std::optional(found.get<int64_t>()) : std::nullopt;
}

std::optional<Time> TimeAt(const nlohmann::json& value, std::string_view path) {
  return ParseIsoTime(TextAt(value, path));
}

std::optional<int> PositiveInt(std::optional<int64_t> number) {
  return number > 0 && number <= std::numeric_limits<int>::max() ? std::optional(static_cast<int>(*number))
                                                                 : std::nullopt;
}

nlohmann::json JsonOf(const HttpReply& reply) {
  try {
    return ParseJson(reply.body, "the forge's reply");
  } catch (const InputError&) {
    throw ForgeError(ForgeError::Kind::kUnsure, "the forge's reply is not JSON; is api_url right?");
  }
}

std::string JsonText(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool HasIssues(const nlohmann::json& repo) {
  return At(repo, "/has_issues") != false && !At(repo, "/external_tracker").is_object();
}

std::string CommitIdAt(const nlohmann::json& value, std::string_view path) {
  const std::string commit = Lower(TextAt(value, path));
  return IsCommitPrefix(commit) ? commit : "";
}

std::optional<ForgePull> PullOf(const nlohmann::json& pull) {
  const auto number = PositiveInt(IntegerAt(pull, "/number"));
  auto merged_at = At(pull, "/merged") == false ? std::nullopt : TimeAt(pull, "/merged_at");
  if (!merged_at && At(pull, "/merged") == true) merged_at = TimeAt(pull, "/closed_at");
  if (!number || (!merged_at && At(pull, "/merged") == true)) return std::nullopt;
  const auto text = [&](std::string_view path) { return Shorten(TextAt(pull, path), kMaxFieldBytes); };
  // In a stack, the base is the parent PR's branch. Once a branch is deleted, Gitea keeps its name only in the label.
  const std::string base = text("/stack/base/ref").empty() ? text("/base/ref") : text("/stack/base/ref");
  const std::string head = text("/head/ref").starts_with("refs/pull/") ? text("/head/label") : text("/head/ref");
  ForgePull seen{{PrNumber(*number), text("/title"), merged_at, "", base, head, CommitIdAt(pull, "/head/sha")},
                 TimeAt(pull, "/updated_at").value_or(merged_at.value_or(0))};
  if (!merged_at) {
    if (TextAt(pull, "/state") == "closed") seen.closed_at = TimeAt(pull, "/closed_at").value_or(seen.updated_at);
    return seen;
  }
  // Until the merge, these are only a trial's, or may still change.
  seen.merge_commit = CommitIdAt(pull, "/merge_commit_sha");
  seen.commit_count = PositiveInt(IntegerAt(pull, "/commits"));
  seen.reverts = ReadRevertClues(TextAt(pull, "/body"), TextAt(pull, "/base/repo/full_name")).pulls;
  return seen;
}

std::optional<ChatCommand> CommandOf(const nlohmann::json& comment, std::optional<int64_t> thread, bool on_pull) {
  constexpr std::string_view kPrefix = "/nightjar";
  const std::string body = TextAt(comment, "/body");
  const std::string_view line = Trim(Trim(body).substr(0, Trim(body).find('\n')));
  const auto id = IntegerAt(comment, "/id");
  const std::string who = TextAt(comment, "/user/login");
  const bool addressed = line.substr(0, line.find_first_of(" \t")) == kPrefix;
  if (!addressed || !(id > 0) || !PositiveInt(thread) || who.empty()) return std::nullopt;
  return ChatCommand{*id, PrNumber::IfAny(PositiveInt(thread)), Shorten(who, 100),
                     Shorten(Trim(line.substr(kPrefix.size())), kMaxFieldBytes), !on_pull};
}

}  // namespace nightjar
