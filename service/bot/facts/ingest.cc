#include "bot/facts/ingest.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "bot/facts/repo_facts.h"
#include "formats/text/bad_value.h"
#include "formats/text/date_reader.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

// In any spelling that a table's cell may have, which covers those of `git log` and `date`.
std::optional<Time> ReadRunTime(const std::string& text) {
  if (text.empty()) return std::nullopt;
  // The plus of a zone turns into a space in a URL that was not encoded.
  std::string with_plus = text;
  if (const size_t space = text.rfind(' '); space != std::string::npos) with_plus[space] = '+';
  for (const std::string& spelling : {text, with_plus}) {
    try {
      if (const auto time = ReadLoneTime(spelling)) return time;
    } catch (const BadValue&) {
      continue;
    }
  }
  throw InputError(fmt::format("time: {} is not like 2026-05-04T03:00:00Z", Quoted(text)));
}

}  // namespace

RunDefaults ReadRunDefaults(const Query& query) {
  constexpr size_t kMaxNameBytes = 250;
  const auto name = [&](const std::string& key) {
    std::string text = query.Text(key);
    if (text.size() > kMaxNameBytes || OneLine(text) != text) {
      throw InputError(fmt::format("{}: must be one line of text, of {} bytes at most", key, kMaxNameBytes));
    }
    return text;
  };
  RunDefaults defaults{Lower(query.Text("commit")),
                       std::nullopt,
                       name("run"),
                       name("branch"),
                       query.Pull("pr"),
                       name("testbed"),
                       name("machine")};
  if (defaults.branch.starts_with("refs/heads/")) defaults.branch.erase(0, std::string_view("refs/heads/").size());
  if (!defaults.commit.empty() && !IsCommitPrefix(defaults.commit)) {
    throw InputError(fmt::format("commit: {} is not 7 or more hexadecimal digits", Quoted(query.Text("commit"))));
  }
  defaults.time = ReadRunTime(query.Text("time"));
  return defaults;
}

std::optional<std::string> NoSummaryWarning(const RepoConfig& repo, Time comment_since, const Results& results) {
  const auto too_early = [&](const Run& run) { return !IsPrRun(repo, run) && run.time && *run.time < comment_since; };
  const auto first = std::ranges::find_if(results.runs, too_early);
  if (!repo.HasSummaries() || first == results.runs.end()) return std::nullopt;
  return fmt::format(
      "A nightly dated before `comment_since`, {}, is judged but gets no summary. Such runs here: {}; the first is "
      "dated {}. `time` is when the benchmark ran, not the date of its commit.",
      FormatTime(comment_since), std::ranges::count_if(results.runs, too_early), FormatTime(first->time.value_or(0)));
}

std::vector<std::string> UploadWarnings(const RepoConfig& repo, const Rules& rules, const Results& results) {
  std::vector<std::string> warnings = results.warnings;
  Catalog catalog(rules);
  for (const Series& series : results.series) catalog.Intern(series);
  catalog.Refresh();
  for (std::string& warning : DescribeUnjudgedMetrics(catalog)) warnings.push_back(std::move(warning));
  const auto any_run = [&](const auto& is) { return std::any_of(results.runs.begin(), results.runs.end(), is); };
  if (!any_run([](const Run& run) { return !run.samples.empty(); })) {
    warnings.emplace_back("The upload holds no value.");
  }
  // A nightly sent under the wrong one of these would quietly count as a PR's run.
  for (const std::string trunk : {"main", "master"}) {
    if (std::ranges::count(repo.branches, trunk) == 0 &&
        any_run([&](const Run& run) { return run.branch == trunk && !run.pr; })) {
      warnings.push_back(fmt::format("{} is not tracked, so its rows count as PR runs. Nightlies are of {}.",
                                     Code(trunk), ListOfNames(repo.branches)));
    }
  }
  if (repo.branches.size() > 1 && any_run([](const Run& run) { return run.branch.empty() && !run.pr; })) {
    warnings.push_back(fmt::format("Rows that name no branch count as nightlies of {}.", Code(repo.branches.front())));
  }
  return warnings;
}

}  // namespace nightjar
