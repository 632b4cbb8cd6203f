#include "cli/results_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/time.h"

namespace nightjar {
namespace {

namespace fs = std::filesystem;

bool HasLetter(std::string_view word) { return word.find_first_of("abcdef") != std::string_view::npos; }

// Such as 20260504, perhaps with a time of day.
bool StartsWithDate(std::string_view word) {
  const auto part = [&](size_t at, size_t size) {
    return static_cast<int>(ParseInteger(word.substr(at, size)).value_or(0));
  };
  return word.size() >= 8 && word.starts_with("20") && MakeTime(part(0, 4), part(4, 2), part(6, 2));
}

std::vector<std::string> HexWords(const fs::path& relative) {
  std::string name = Lower(relative.string());
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return !std::isalnum(c); }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : Split(name, ' ')) {
    if (IsCommitPrefix(word)) words.emplace_back(word);
  }
  return words;
}

// "1a2b3c4d.json", "bench-1a2b3c4d.txt.gz", or any file in a folder "1a2b3c4d". Dates and build numbers are
// hexadecimal too, and one short hash in 27 has no letter: it is told by `hash_sizes`, or else by being short.
std::string CommitInName(const fs::path& relative, const std::set<size_t>& hash_sizes) {
  const auto rank = [&](const std::string& word) {
    const int size = static_cast<int>(word.size());
    return HasLetter(word) ? std::tuple(true, true, true, size)
                           : std::tuple(false, !StartsWithDate(word), hash_sizes.contains(word.size()), -size);
  };
  const std::vector<std::string> words = HexWords(relative);
  return words.empty() ? "" : std::ranges::max(words, {}, rank);
}

// What asv, Locust and BenchmarkDotNet write beside their results.
std::vector<fs::path> CompanionsOf(const fs::path& file) {
  const std::string name = file.filename().string();
  if (name == "machine.json") return {file, file.parent_path().parent_path() / "benchmarks.json"};
  if (const size_t report = name.rfind("-report"); report != std::string::npos && name.ends_with(".json")) {
    const std::string prefix = (file.parent_path() / name.substr(0, report)).string();
    return {prefix + "-report.csv", prefix + "-report.html", prefix + "-report-github.md",
            prefix + "-report-default.md", prefix + "-measurements.csv"};
  }
  constexpr std::string_view kLocustSuffix = "_stats.csv";
  if (!name.ends_with(kLocustSuffix)) return {};
  const std::string prefix = (file.parent_path() / name.substr(0, name.size() - kLocustSuffix.size())).string();
  return {prefix + "_stats_history.csv", prefix + "_failures.csv", prefix + "_exceptions.csv"};
}

// asv gives each machine a folder.
std::vector<std::string> WarningsOfMachines(const std::string& folder, const std::set<fs::path>& files) {
  const auto machines = std::ranges::count(files, "machine.json", &fs::path::filename);
  if (machines < 2) return {};
  return {
      fmt::format("{}: {} machines share one history here; to keep them apart, give each machine's folder a --testbed",
                  folder, machines)};
}

}  // namespace

std::vector<std::string> AddResultsFiles(const std::string& argument, bool pr_runs, std::vector<ResultsFile>& files) {
  const size_t equals = argument.find('=');
  const bool named = equals != std::string::npos && !fs::exists(argument);
  const std::string path = named ? argument.substr(equals + 1) : argument;
  const std::string revision = named ? argument.substr(0, equals) : "";
  if (!fs::is_directory(path)) {
    files.push_back({path, revision, pr_runs});
    return {};
  }
  std::set<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    const std::string relative = "/" + entry.path().lexically_relative(path).string();
    if (entry.is_regular_file() && relative.find("/.") == std::string::npos) found.insert(entry.path());
  }
  std::vector<std::string> warnings = WarningsOfMachines(path, found);
  for (const fs::path& file : std::set(found)) {
    for (const fs::path& companion : CompanionsOf(file)) found.erase(companion);
  }
  if (found.empty()) throw InputError(fmt::format("{}: the folder holds no file of results", path));
  std::set<size_t> hash_sizes;
  for (const fs::path& file : found) {
    for (const std::string& word : HexWords(file.lexically_relative(path))) {
      if (HasLetter(word)) hash_sizes.insert(word.size());
    }
  }
  for (const fs::path& file : found) {
    files.push_back(
        {file.string(), named ? revision : CommitInName(file.lexically_relative(path), hash_sizes), pr_runs});
  }
  return warnings;
}

Results ReadResultsArgument(const std::string& argument, ReadOptions options) {
  std::vector<ResultsFile> files;
  Results all;
  all.warnings = AddResultsFiles(argument, false, files);
  options.needs_commit = false;
  for (const ResultsFile& file : files) {
    options.name = file.path;
    options.defaults.commit = file.revision;
    Results results = ReadResults(ReadFile(file.path), options);
    for (Run& run : results.runs) {
      for (Sample& sample : run.samples) sample.series += all.series.size();
      all.runs.push_back(std::move(run));
    }
    all.series.insert(all.series.end(), results.series.begin(), results.series.end());
    all.warnings.insert(all.warnings.end(), results.warnings.begin(), results.warnings.end());
  }
  return all;
}

}  // namespace nightjar
