#include "forge/webhook.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "base/crypto.h"
#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

std::optional<ForgePull> MergeIn(const char* changes) {
  auto pull = R"({"number": 7, "title": "Faster", "merged": true, "merged_at": "2026-05-04T10:00:00Z", "commits": 3,
                  "merge_commit_sha": "ABCDEF0123", "base": {"ref": "master"},
                  "head": {"ref": "topic", "sha": "1234567", "repo": null}})"_json;
  pull.update(nlohmann::json::parse(changes));
  return ReadWebhook({"pull_request", "", nlohmann::json{{"pull_request", pull}}.dump()}).pull;
}

std::optional<ChatCommand> CommandIn(const std::string& body, const std::string& action = "created",
                                     bool on_pull = true) {
  nlohmann::json event = {{"action", action}, {"issue", {{"number", 7}}}};
  event["comment"] = {{"id", 9}, {"body", body}, {"user", {{"login", "dev"}}}};
  if (on_pull) event["issue"]["pull_request"] = nlohmann::json::object();
  return ReadWebhook({"issue_comment", "", event.dump()}).command;
}

}  // namespace

TEST_CASE("signatures: GitHub's published vector, and both ways of signing a form") {
  const std::string secret = "It's a Secret to Everybody";
  const std::string digest = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  CHECK(IsAuthentic({"", digest, "Hello, World!"}, secret));
  CHECK_FALSE(IsAuthentic({"", digest, "Hello, World?"}, secret));
  CHECK_FALSE(IsAuthentic({"", digest.substr(0, 20), "Hello, World!"}, secret));
  CHECK_FALSE(IsAuthentic({"", "sha256=" + HmacSha256("", "x"), "x"}, ""));

  const std::string json = R"({"repository": {"id": 42, "full_name": "a/b+c"}})";
  const std::string form = "payload=" + UrlEncode(json);
  CHECK(IsAuthentic({"", "sha256=" + HmacSha256(secret, form), form}, secret));
  CHECK(IsAuthentic({"", "sha256=" + HmacSha256(secret, json), form}, secret));
  CHECK_FALSE(IsAuthentic({"", "sha256=" + HmacSha256(secret, json), "payload=%7B%7D&" + form}, secret));
  CHECK(ReadWebhook({"ping", "", form}).repo_name == "a/b+c");
}

TEST_CASE("a PR is a fact, whatever else is null") {
  CHECK(MergeIn("{}").value().merge_commit == "abcdef0123");
  CHECK(MergeIn("{}").value().commit_count == 3);
  CHECK(MergeIn(R"({"merge_commit_sha": null, "head": null, "title": 5})").value().merge_commit.empty());
  CHECK(MergeIn(R"({"stack": {"base": {"ref": "main"}}})").value().base == "main");
  CHECK(MergeIn(R"({"title": "a\u0000b"})").value().title == "ab");
  CHECK_FALSE(MergeIn(R"({"number": 99999999999})"));
  CHECK_THROWS_AS(ReadWebhook({"pull_request", "", "[]"}), InputError);
}

TEST_CASE("a PR that is not merged has heads, and no merge commit") {
  const ForgePull open = MergeIn(R"({"merged": false, "merged_at": null, "state": "open"})").value();
  CHECK_FALSE(open.EndedAt());
  CHECK(open.merge_commit.empty());
  CHECK(open.head_commit == "1234567");
  const auto closed = MergeIn(R"({"merged": false, "state": "closed", "closed_at": "2026-05-04T10:00:00Z"})");
  CHECK(closed.value().closed_at == ParseIsoTime("2026-05-04T10:00:00Z"));
  CHECK_FALSE(closed.value().Merged());
  const std::string push = R"({"action": "synchronize", "before": "ABCDEF0", "pull_request": {"number": 7}})";
  CHECK(ReadWebhook({"pull_request", "", push}).pull.value().former_heads == std::vector<std::string>{"abcdef0"});
}

TEST_CASE("a command is the first line of a new comment on a PR or an issue") {
  CHECK(CommandIn(" /nightjar ack the price of checksums\r\nThanks").value().line == "ack the price of checksums");
  CHECK_FALSE(CommandIn("> /nightjar ack quoted"));
  CHECK_FALSE(CommandIn("/nightjar ack x", "edited"));
  CHECK_FALSE(CommandIn("/nightjars sing at dusk"));
  CHECK(CommandIn("/nightjar\r\nWhat can it do?").value().line.empty());
  CHECK_FALSE(CommandIn("/nightjar ack x").value().on_issue);
  const ChatCommand on_issue = CommandIn("/nightjar ack x", "created", false).value();
  CHECK(on_issue.on_issue);
  CHECK(on_issue.pr == PrNumber(7));
}

}  // namespace nightjar
