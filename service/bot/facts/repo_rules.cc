#include "bot/facts/repo_rules.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "formats/rules/rules_reader.h"

namespace nightjar {
namespace {

constexpr size_t kMostRulesBytes = size_t{256} << 10;
// Its value has a line "PATH=TEXT" for each file, the configured one first. Both parts are percent-encoded.
constexpr const char* kLastGoodRules = "rules";

}  // namespace

RepoRules ReadRepoRules(const Repository& clone, const std::string& commit, const std::string& path) {
  std::string files;
  Rules rules = ReadRules(path, [&](const std::string& named) {
    const std::optional<std::string> inside = PathInRepository(named);
    if (!inside) throw InputError(fmt::format("{} is outside the repository", Quoted(named)));
    std::string text = clone.FileAt(commit, *inside, kMostRulesBytes);
    files += fmt::format("{}={}\n", UrlEncode(named), UrlEncode(text));
    return text;
  });
  return {std::move(rules), std::move(files)};
}

void KeepAsLastGood(Store& store, RepoId id, const RepoRules& good) {
  if (store.State(id, kLastGoodRules) != good.files) store.SetState(id, kLastGoodRules, good.files);
}

std::optional<Rules> LastGoodRules(Store& store, RepoId id, const RepoConfig& config) {
  if (config.rules_path.empty()) return std::nullopt;
  const std::string files = store.State(id, kLastGoodRules);
  if (!files.starts_with(UrlEncode(config.rules_path) + "=")) return std::nullopt;
  const auto load = [&](const std::string& named) {
    const std::string key = UrlEncode(named) + "=";
    for (const std::string_view line : Split(files, '\n')) {
      if (line.starts_with(key)) return UrlDecode(line.substr(key.size()));
    }
    throw InputError(fmt::format("{} was not kept", Quoted(named)));
  };
  try {
    return ReadRules(config.rules_path, load);
  } catch (const InputError&) {
    // Another release kept them, and this one refuses them.
    return std::nullopt;
  }
}

Rules StandingRules(Store& store, RepoId id, const RepoConfig& config) {
  return LastGoodRules(store, id, config).value_or(config.rules);
}

}  // namespace nightjar
