#include "analysis/history/pull_index.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"

namespace nightjar {
namespace {

constexpr std::string_view kMergePrefix = "Merge pull request #";
// Gitea writes "Merge pull request 'Title' (#12) from branch into main".
constexpr std::string_view kGiteaMergePrefix = "Merge pull request '";
constexpr std::string_view kGiteaFrom = ") from ";

std::optional<int> PullNumber(std::string_view digits) {
  const auto number = ParseInteger(digits);
  if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*number);
}

bool EarlierOnLine(const PlacedPull* a, const PlacedPull* b) {
  return std::pair(a->location.place, a->number) < std::pair(b->location.place, b->number);
}

// A rebase leaves no merge commit among its commits.
int FirstOwnedPlace(const PlacedPull& pull, const CommitLine& line) {
  int first = pull.location.place;
  const int count = MayBeRebased(pull) ? pull.commit_count.value_or(1) : 1;
  while (first > 0 && pull.location.place - first + 1 < count && !line.At(first - 1).is_merge) --first;
  return first;
}

PullRequest PullFromCommit(int number, const Commit& commit) {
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

std::optional<int> PullNumberIn(std::string_view subject) {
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

bool MayBeRebased(const PlacedPull& pull) {
  const Commit* commit = pull.location.commit;
  return pull.location.OnLine() && !commit->is_merge && PullNumberIn(commit->subject) != pull.number;
}

std::vector<PullRequest> PullsFromSubjects(const CommitLine& line) {
  std::map<int, PullRequest> found;
  const auto add = [&](const Commit& commit) {
    const auto number = PullNumberIn(commit.subject);
    if (number && !found.contains(*number)) found.emplace_hint(found.end(), *number, PullFromCommit(*number, commit));
  };
  for (int place = 0; place < line.Size(); ++place) add(line.At(place));
  for (int place = 0; place < line.Size(); ++place) {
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

void PullIndex::Add(PullRequest pull) {
  const int number = pull.number;
  PlacedPull& entry = pulls_.try_emplace(pulls_.end(), number)->second;
  if (entry.Mapped()) {
    changed_from_ = std::min(entry.first_place, changed_from_.value_or(entry.first_place));
    by_place_.erase(std::lower_bound(by_place_.begin(), by_place_.end(), &entry, EarlierOnLine));
  }
  if (entry.head_branch != pull.head_branch || entry.head_commit != pull.head_commit) not_by_head_.push_back(&entry);
  entry = PlacedPull{std::move(pull)};
  unmapped_.insert(unmapped_.end(), number);
}

void PullIndex::Unplace() {
  by_place_.clear();
  for (auto& [number, pull] : pulls_) {
    pull.location = {};
    unmapped_.insert(number);
  }
}

std::optional<int> PullIndex::Refresh(const CommitLine& line) {
  const auto placed = static_cast<std::ptrdiff_t>(by_place_.size());
  std::erase_if(unmapped_, [&](int number) {
    PlacedPull& pull = pulls_.at(number);
    pull.location = line.Find(pull.merge_commit);
    if (!pull.Mapped()) return false;
    pull.first_place = FirstOwnedPlace(pull, line);
    changed_from_ = std::min(pull.first_place, changed_from_.value_or(pull.first_place));
    by_place_.push_back(&pull);
    return true;
  });
  const auto fresh = by_place_.begin() + placed;
  if (fresh != by_place_.end()) {
    std::sort(fresh, by_place_.end(), EarlierOnLine);
    std::inplace_merge(std::lower_bound(by_place_.begin(), fresh, *fresh, EarlierOnLine), fresh, by_place_.end(),
                       EarlierOnLine);
  }
  return std::exchange(changed_from_, std::nullopt);
}

const PlacedPull* PullIndex::Find(int number) const {
  const auto found = pulls_.find(number);
  return found == pulls_.end() ? nullptr : &found->second;
}

std::vector<const PlacedPull*> PullIndex::WithHead(std::string_view branch, std::string_view commit) {
  constexpr size_t kShortestPrefix = 7;
  const std::hash<std::string_view> hash;
  for (const PlacedPull* pull : std::exchange(not_by_head_, {})) {
    if (!pull->head_branch.empty()) by_head_hash_.emplace(hash(pull->head_branch), pull);
    if (!pull->head_commit.empty()) by_head_hash_.emplace(hash(pull->head_commit.substr(0, kShortestPrefix)), pull);
  }
  std::vector<const PlacedPull*> pulls;
  const auto [first, end] =
      by_head_hash_.equal_range(hash(branch.empty() ? commit.substr(0, kShortestPrefix) : branch));
  for (auto entry = first; entry != end; ++entry) pulls.push_back(entry->second);
  return pulls;
}

std::span<const PlacedPull* const> PullIndex::Between(int after, int through) const {
  const auto past = [&](int place) {
    return std::partition_point(by_place_.begin(), by_place_.end(),
                                [&](const PlacedPull* pull) { return pull->location.place <= place; });
  };
  return {past(after), past(std::max(after, through))};
}

Landed PullIndex::LandedBetween(int after, int through) const {
  Landed landed{.other_commits = through - after};
  int owned_through = after;
  int floor = after;  // The place of the PR before; PRs that share a commit share it.
  int owned = 0;
  for (const PlacedPull* pull : Between(after, through)) {
    landed.pulls.push_back(pull->number);
    if (!pull->location.OnLine()) continue;
    if (pull->location.place != owned_through) {
      floor = std::exchange(owned_through, pull->location.place);
      owned = 0;
    }
    const int owns = std::max(owned, owned_through - std::max(floor, pull->first_place - 1));
    landed.other_commits -= owns - std::exchange(owned, owns);
  }
  std::sort(landed.pulls.begin(), landed.pulls.end());
  return landed;
}

}  // namespace nightjar
