#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/http_client.h"
#include "model/forge_facts.h"

// For this folder only. Forges send null, or nothing, where their schemas promise a value, so no getter throws.
namespace nightjar {

// `path` is like "/head/repo/id". Null if absent.
const nlohmann::json& At(const nlohmann::json& value, std::string_view path);
// Empty unless it is text. NUL, which PostgreSQL cannot store, is dropped.
std::string TextAt(const nlohmann::json& value, std::string_view path);
std::optional<int64_t> IntegerAt(const nlohmann::json& value, std::string_view path);
std::optional<Time> TimeAt(const nlohmann::json& value, std::string_view path);
// Empty unless it can be the number of a PR or an issue.
std::optional<int> PositiveInt(std::optional<int64_t> number);

// Throws ForgeError if the body is not JSON.
nlohmann::json JsonOf(const HttpReply& reply);

// Never throws for text that is not UTF-8.
std::string JsonText(const nlohmann::json& value);

// False for a repository whose issues are disabled, or are kept in a tracker outside the forge.
bool HasIssues(const nlohmann::json& repo);

// The commit at `path`, in lower case. Empty if there is none.
std::string CommitIdAt(const nlohmann::json& value, std::string_view path);

// Empty if it has no number, or says that it is merged but not when.
std::optional<ForgePull> PullOf(const nlohmann::json& pull);

// Empty unless the comment's first word is "/nightjar". `thread` is the number of its PR or issue.
std::optional<ChatCommand> CommandOf(const nlohmann::json& comment, std::optional<int64_t> thread, bool on_pull);

}  // namespace nightjar
