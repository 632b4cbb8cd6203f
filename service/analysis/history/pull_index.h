#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/commit_line.h"
#include "model/pull_request.h"

namespace nightjar {

struct PlacedPull : PullRequest {
  CommitLocation location;
  int first_place = -1;  // Of the first commit that it owns: before its place if it was rebased.

  bool Mapped() const { return location.Reachable(); }
};

// What landed after one place, up to and including another.
struct Landed {
  std::vector<int> pulls;  // Ascending.
  int other_commits = 0;
};

// The merged PRs, by number and by place on the line.
class PullIndex {
 public:
  // Adds a PR, or replaces the one of that number. It has a place after the next Refresh.
  void Add(PullRequest pull);
  // Forgets every place, for a line that was rewritten.
  void Unplace();
  // Places the PRs that the line now has. Returns the first place at which something changed.
  std::optional<int> Refresh(const CommitLine& line);

  const PlacedPull* Find(int number) const;
  const std::map<int, PlacedPull>& All() const { return pulls_; }
  const std::set<int>& Unmapped() const { return unmapped_; }
  // Every PR with this head branch or, if that is empty, this head commit; perhaps others too.
  std::vector<const PlacedPull*> WithHead(std::string_view branch, std::string_view commit);
  // In the order of the line.
  std::span<const PlacedPull* const> Between(int after, int through) const;
  Landed LandedBetween(int after, int through) const;

 private:
  std::map<int, PlacedPull> pulls_;
  std::vector<const PlacedPull*> by_place_;
  std::set<int> unmapped_;
  std::optional<int> changed_from_;
  // Filled only when it is asked for, which a command that loads everything at once never does.
  std::unordered_multimap<size_t, const PlacedPull*> by_head_hash_;
  std::vector<const PlacedPull*> not_by_head_;
};

// The number in a subject such as "Fix it (#12)" or "Merge pull request #12 from fork/branch".
std::optional<int> PullNumberIn(std::string_view subject);

// The PRs that the subjects of a line name, for projects that have no list of them.
std::vector<PullRequest> PullsFromSubjects(const CommitLine& line);

// True if only the forge's count can tell how many commits the PR put on the line.
bool MayBeRebased(const PlacedPull& pull);

}  // namespace nightjar
