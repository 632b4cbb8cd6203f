#include "analysis/history/pull_subjects.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace nightjar {
namespace {

constexpr std::string_view kMergePrefix = "Merge pull request #";
// Gitea writes "Merge pull request 'Title' (#12) from branch into main".
constexpr std::string_view kGiteaMergePrefix = "Merge pull request '";
constexpr std::string_view kGiteaFrom = ") from ";

// bors-ng writes "Merge #12 #13". Some projects' own scripts write "Merge #12: Title".
constexpr std::string_view kBatchPrefix = "Merge #";

std::optional<PrNumber> PullNumber(std::string_view digits) {
  return ParseInteger(digits) ? LeadingPullNumber(digits) : std::nullopt;
}

// "12 - fork:branch, r=reviewer", from the subject that bors gives a PR, or a member of a rollup.
std::optional<std::string_view> AfterBorsPrefix(std::string_view subject) {
  for (const std::string_view prefix : {"Auto merge of #", "Rollup merge of #"}) {
    if (subject.starts_with(prefix)) return subject.substr(prefix.size());
  }
  return std::nullopt;
}

std::vector<PrNumber> BatchNumbersIn(std::string_view subject) {
  if (!subject.starts_with(kBatchPrefix)) return {};
  std::vector<PrNumber> numbers;
  for (const std::string_view word : Split(subject.substr(0, subject.find(':')).substr(kBatchPrefix.size() - 1), ' ')) {
    const auto number = word.starts_with('#') ? PullNumber(word.substr(1)) : std::nullopt;
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::string_view TitleInBatch(PrNumber number, const Commit& commit) {
  const std::string_view subject = commit.subject;
  if (const size_t colon = subject.find(':'); colon != std::string_view::npos) return Trim(subject.substr(colon + 1));
  for (std::string_view line : Split(commit.body_line, '\n')) {
    if (LeadingPullNumber(line) != number) continue;
    line.remove_prefix(line.find(':') + 1);
    return Trim(line.substr(0, line.rfind(" r=")));
  }
  return subject;
}

PullRequest PullFromCommit(PrNumber number, const Commit& commit) {
  PullRequest pull{
      .number = number, .merged_at = commit.time, .merge_commit = commit.id, .head_commit = commit.second_parent};
  const std::string_view subject = commit.subject;
  if (subject.starts_with(kGiteaMergePrefix)) {
    const std::string_view rest = subject.substr(kGiteaMergePrefix.size());
    const std::string_view branch = subject.substr(subject.rfind(kGiteaFrom) + kGiteaFrom.size());
    pull.title = rest.substr(0, rest.rfind("' (#"));
    pull.head_branch = branch.substr(0, branch.find(' '));
    return pull;
  }
  if (const std::vector<PrNumber> batch = BatchNumbersIn(subject); !batch.empty()) {
    pull.title = TitleInBatch(number, commit);
    if (batch.size() > 1) pull.head_commit.clear();
    return pull;
  }
  const bool by_bors = AfterBorsPrefix(subject).has_value();
  if (!by_bors && !subject.starts_with(kMergePrefix)) {
    pull.title = WithoutPullNumber(subject);
    return pull;
  }
  pull.title = commit.body_line.empty() ? commit.subject : commit.body_line;
  if (const size_t owner_end = subject.find(by_bors ? ':' : '/'); owner_end != std::string_view::npos) {
    const std::string_view branch = subject.substr(owner_end + 1);
    pull.head_branch = by_bors ? branch.substr(0, branch.find(", r=")) : branch;
  }
  return pull;
}

}  // namespace

std::optional<PrNumber> PullNumberIn(std::string_view subject) {
  if (subject.starts_with(kMergePrefix)) {
    subject.remove_prefix(kMergePrefix.size());
    return PullNumber(subject.substr(0, subject.find(' ')));
  }
  if (const auto rest = AfterBorsPrefix(subject)) return PullNumber(rest->substr(0, rest->find(' ')));
  if (const std::vector<PrNumber> batch = BatchNumbersIn(subject); !batch.empty()) return batch.front();
  const size_t close = subject.starts_with(kGiteaMergePrefix) ? subject.rfind(kGiteaFrom)
                       : subject.ends_with(')')               ? subject.size() - 1
                                                              : std::string_view::npos;
  const size_t open = subject.rfind("(#", close);
  if (close == std::string_view::npos || open == std::string_view::npos) return std::nullopt;
  return PullNumber(subject.substr(open + 2, close - open - 2));
}

bool NamesPull(std::string_view subject, PrNumber number) {
  return PullNumberIn(subject) == number || std::ranges::count(BatchNumbersIn(subject), number) > 0;
}

std::string_view WithoutPullNumber(std::string_view subject) {
  const size_t open = subject.ends_with(')') ? subject.rfind("(#") : std::string_view::npos;
  if (open == std::string_view::npos) return subject;
  return PullNumber(subject.substr(open + 2, subject.size() - open - 3)) ? Trim(subject.substr(0, open)) : subject;
}

std::vector<PullRequest> PullsFromSubjects(const CommitLine& line) {
  std::map<PrNumber, PullRequest> found;
  const auto add_one = [&](PrNumber number, const Commit& commit) {
    if (!found.contains(number)) found.emplace_hint(found.end(), number, PullFromCommit(number, commit));
  };
  const auto add = [&](const Commit& commit) {
    if (const auto number = PullNumberIn(commit.subject)) add_one(*number, commit);
    for (const PrNumber number : BatchNumbersIn(commit.subject)) add_one(number, commit);
  };
  for (Place place; place < line.End(); ++place) add(line.At(place));
  for (Place place; place < line.End(); ++place) {
    for (const Commit& commit : line.MergedInAt(place)) {
      // Inside a PR's own branch, "(#12)" more often names an issue than a squashed PR.
      if (commit.is_merge || !PullNumberIn(line.At(place).subject)) add(commit);
    }
  }
  std::vector<PullRequest> pulls;
  pulls.reserve(found.size());
  for (auto& entry : found) pulls.push_back(std::move(entry.second));
  return pulls;
}

}  // namespace nightjar
