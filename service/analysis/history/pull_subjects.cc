#include "analysis/history/pull_subjects.h"

#include <limits>
#include <map>

#include "base/text.h"

namespace nightjar {
namespace {

constexpr std::string_view kMergePrefix = "Merge pull request #";
// Gitea writes "Merge pull request 'Title' (#12) from branch into main".
constexpr std::string_view kGiteaMergePrefix = "Merge pull request '";
constexpr std::string_view kGiteaFrom = ") from ";

std::optional<PrNumber> PullNumber(std::string_view digits) {
  const auto number = ParseInteger(digits);
  if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return PrNumber(static_cast<int>(*number));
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
  if (!subject.starts_with(kMergePrefix)) {
    pull.title = Trim(subject.substr(0, subject.rfind("(#")));
    return pull;
  }
  pull.title = commit.body_line.empty() ? commit.subject : commit.body_line;
  if (const size_t slash = subject.find('/'); slash != std::string_view::npos) {
    pull.head_branch = subject.substr(slash + 1);
  }
  return pull;
}

}  // namespace

std::optional<PrNumber> PullNumberIn(std::string_view subject) {
  if (subject.starts_with(kMergePrefix)) {
    subject.remove_prefix(kMergePrefix.size());
    return PullNumber(subject.substr(0, subject.find(' ')));
  }
  const size_t close = subject.starts_with(kGiteaMergePrefix) ? subject.rfind(kGiteaFrom)
                       : subject.ends_with(')')               ? subject.size() - 1
                                                              : std::string_view::npos;
  const size_t open = subject.rfind("(#", close);
  if (close == std::string_view::npos || open == std::string_view::npos) return std::nullopt;
  return PullNumber(subject.substr(open + 2, close - open - 2));
}

std::vector<PullRequest> PullsFromSubjects(const CommitLine& line) {
  std::map<PrNumber, PullRequest> found;
  const auto add = [&](const Commit& commit) {
    const auto number = PullNumberIn(commit.subject);
    if (number && !found.contains(*number)) found.emplace_hint(found.end(), *number, PullFromCommit(*number, commit));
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
