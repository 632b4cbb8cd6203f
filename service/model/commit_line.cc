#include "model/commit_line.h"

#include <charconv>

#include "model/results.h"

namespace nightjar {
namespace {

uint32_t PrefixKey(std::string_view commit) {
  uint32_t key = 0;
  std::from_chars(commit.data(), commit.data() + kShortestCommitPrefix, key, 16);
  return key;
}

}  // namespace

void CommitLine::Apply(LineUpdate update) {
  if (update.rewritten) *this = {};
  for (LineStep& step : update.steps) {
    steps_.PushBack(std::make_shared<const LineStep>(std::move(step)));
    Index(steps_.back()->commit, CommitLocation::State::kOnLine);
    for (const Commit& merged : steps_.back()->merged_in) Index(merged, CommitLocation::State::kOffLine);
  }
}

void CommitLine::Index(const Commit& commit, CommitLocation::State state) {
  by_prefix_.Edit({PrefixKey(commit.id), indexed_++}) = {state, Tip(), &commit};
}

CommitLocation CommitLine::Find(std::string_view prefix) const {
  if (prefix.size() < kShortestCommitPrefix) return {};
  const uint32_t key = PrefixKey(prefix);
  CommitLocation location;
  for (auto next = by_prefix_.LowerBound({key, 0}); next != by_prefix_.end() && next->first.first == key; ++next) {
    if (!next->second.commit->id.starts_with(prefix)) continue;
    if (location.Reachable()) return {CommitLocation::State::kAmbiguous};
    location = next->second;
  }
  return location;
}

CommitLocation CommitLine::MergeOf(const CommitLocation& location) const {
  const Place place = *location.place;
  const int index = location.commit->merged_by;
  if (index < 0) return {CommitLocation::State::kOnLine, place, &At(place)};
  return {CommitLocation::State::kOffLine, place, &MergedInAt(place)[index]};
}

}  // namespace nightjar
