#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/shared_array.h"
#include "base/shared_map.h"
#include "base/time.h"
#include "model/numbers.h"
#include "model/revert_clues.h"

namespace nightjar {

struct Commit {
  std::string id;
  Time time = 0;
  std::string subject;
  std::string body_line;  // Of a merge commit, where forges put the PR's title. bors-ng puts one for each PR.
  bool is_merge = false;
  int merged_by = -1;  // Off the line: the index in `merged_in` of the merge that brought it, if that is off it too.
  std::string second_parent;                   // Of a merge commit: the head of what it merged.
  std::shared_ptr<const RevertClues> reverts;  // Null unless its message has any.
};

// A commit of the first-parent line, and the others that it is the first to contain.
struct LineStep {
  Commit commit;
  std::vector<Commit> merged_in;
};

struct LineUpdate {
  bool rewritten = false;  // The steps replace the line; else they follow its tip.
  std::vector<LineStep> steps;
};

struct CommitLocation {
  enum class State { kUnknown, kAmbiguous, kOffLine, kOnLine };

  State state = State::kUnknown;
  std::optional<Place> place;  // Of the first commit on the line that contains it.
  const Commit* commit = nullptr;

  bool Reachable() const { return commit != nullptr; }
  bool OnLine() const { return state == State::kOnLine; }
};

// A branch's first-parent line. A copy is cheap, and keeps the commits that it points to alive.
class CommitLine {
 public:
  void Apply(LineUpdate update);

  // `prefix` is lower-case hex of 7 digits or more; anything else is unknown.
  CommitLocation Find(std::string_view prefix) const;

  // The merge that brought in a commit which is off the line. It may be off the line too.
  CommitLocation MergeOf(const CommitLocation& location) const;

  bool Empty() const { return steps_.empty(); }
  // One past the tip.
  Place End() const { return Place(static_cast<int>(steps_.size())); }
  std::optional<Place> Tip() const { return Empty() ? std::nullopt : std::optional(End() - 1); }
  const Commit& At(Place place) const { return steps_[place.value()]->commit; }
  const std::vector<Commit>& MergedInAt(Place place) const { return steps_[place.value()]->merged_in; }

 private:
  void Index(const Commit& commit, CommitLocation::State state);

  SharedArray<std::shared_ptr<const LineStep>> steps_;
  // By a commit's first digits, then by a serial number, as several may share those.
  SharedMap<std::pair<uint32_t, uint32_t>, CommitLocation> by_prefix_;
  uint32_t indexed_ = 0;
};

// The paths that differ between two commits. Null where the clone cannot tell, as a partial one may not.
// An empty `from` stands for the first parent of `to`.
using PathList = std::shared_ptr<const std::vector<std::string>>;
using ChangedPaths = std::function<PathList(const std::string& from, const std::string& to)>;
// The place of the last commit of the line that `commit` contains. Empty if the clone lacks that commit.
using LastContained = std::function<std::optional<Place>(const std::string& commit, const CommitLine& line)>;

// What the analysis may ask of a clone. Any thread may call them, and either may be unset.
struct CloneLookups {
  ChangedPaths changed_paths;
  LastContained last_contained;
};

}  // namespace nightjar
