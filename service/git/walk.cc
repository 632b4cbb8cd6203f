#include <algorithm>
#include <unordered_set>

#include "base/checkpoint.h"
#include "base/text.h"
#include "git/faults.h"
#include "git/handle.h"
#include "git/repository.h"

namespace nightjar {
namespace {

struct WalkedCommit {
  Commit commit;
  std::vector<git_oid> parents;
};

std::string FirstLine(std::string_view text) {
  constexpr size_t kMostBytes = 2000;
  text = Trim(text);
  return Shorten(Trim(text.substr(0, text.find('\n'))), kMostBytes);
}

// Forges put the PR's title first. bors-ng gives each PR of a batch a line, as "12: Title r=reviewer a=author".
std::string TitleLines(std::string_view subject, std::string_view body) {
  if (!subject.starts_with("Merge #")) return FirstLine(body);
  std::string lines;
  for (const std::string_view line : Split(body, '\n')) {
    const size_t colon = line.find(": ");
    if (colon != std::string_view::npos && ParseInteger(line.substr(0, colon))) lines += FirstLine(line) + "\n";
  }
  return lines;
}

WalkedCommit ReadCommit(git_repository* repository, const git_oid& oid) {
  git_commit* found = nullptr;
  if (git_commit_lookup(&found, repository, &oid) < 0) {
    throw std::runtime_error("the clone lacks commit " + ToHex(oid) + "; fetch it again, with its whole history");
  }
  const CommitHandle handle(found);
  const std::string_view message = Trim(git_commit_message(found));
  const unsigned parents = git_commit_parentcount(found);
  WalkedCommit walked{{ToHex(oid), git_commit_time(found), FirstLine(message), "", parents > 1}};
  if (const size_t end = message.find('\n'); parents > 1 && end != std::string_view::npos) {
    walked.commit.body_line = TitleLines(walked.commit.subject, message.substr(end));
  }
  if (RevertClues clues = ReadRevertClues(message); !clues.Empty()) {
    walked.commit.reverts = std::make_shared<const RevertClues>(std::move(clues));
  }
  for (unsigned i = 0; i < parents; ++i) walked.parents.push_back(*git_commit_parent_id(found, i));
  if (parents > 1) walked.commit.second_parent = ToHex(walked.parents[1]);
  return walked;
}

// The commits that `merge` brings in, among those that `is_new` passes. First parents are followed to their end before
// any other, oldest merge first, so that each commit falls to the merge that first brought it.
template <typename IsNew>
std::vector<Commit> ReadMergedIn(git_repository* repository, const WalkedCommit& merge, const IsNew& is_new) {
  std::vector<Commit> commits;
  std::vector<std::pair<git_oid, int>> waiting;
  const auto add_sides = [&](const WalkedCommit& one, int index) {
    for (size_t side = one.parents.size(); side > 1; --side) waiting.emplace_back(one.parents[side - 1], index);
  };
  add_sides(merge, -1);
  while (!waiting.empty()) {
    const auto [oid, merged_by] = waiting.back();
    waiting.pop_back();
    if (!is_new(ToHex(oid))) continue;
    WalkedCommit merged = ReadCommit(repository, oid);
    merged.commit.merged_by = merged_by;
    add_sides(merged, static_cast<int>(commits.size()));
    if (!merged.parents.empty()) waiting.emplace_back(merged.parents.front(), merged_by);
    commits.push_back(std::move(merged.commit));
  }
  return commits;
}

TreeHandle TreeOf(git_repository* repository, const git_oid* oid) {
  git_tree* found = nullptr;
  if (oid != nullptr) CheckGit(git_tree_lookup(&found, repository, oid), "cannot read a tree");
  return TreeHandle(found);
}

const git_oid* SubtreeId(const git_tree_entry* entry) {
  return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_TREE ? git_tree_entry_id(entry) : nullptr;
}

// libgit2's own diff lists every file of both trees; this skips the subtrees that are the same.
void DiffTrees(git_repository* repository, const git_oid* a, const git_oid* b, const std::string& prefix,
               std::vector<std::string>& paths) {
  if (a == b || (a != nullptr && b != nullptr && git_oid_equal(a, b))) return;
  const TreeHandle before = TreeOf(repository, a);
  const TreeHandle after = TreeOf(repository, b);
  const auto each_entry = [](const TreeHandle& tree, const TreeHandle& other, const auto& visit) {
    for (size_t i = 0; tree && i < git_tree_entrycount(tree.get()); ++i) {
      const git_tree_entry* entry = git_tree_entry_byindex(tree.get(), i);
      visit(entry, other ? git_tree_entry_byname(other.get(), git_tree_entry_name(entry)) : nullptr);
    }
  };
  const auto compare = [&](const git_tree_entry* entry, const git_tree_entry* twin) {
    if (twin != nullptr && git_oid_equal(git_tree_entry_id(entry), git_tree_entry_id(twin))) return;
    const std::string path = prefix + git_tree_entry_name(entry);
    if (SubtreeId(entry) == nullptr || (twin != nullptr && SubtreeId(twin) == nullptr)) paths.push_back(path);
    DiffTrees(repository, SubtreeId(entry), SubtreeId(twin), path + "/", paths);
  };
  each_entry(before, after, compare);
  each_entry(after, before, [&](const git_tree_entry* entry, const git_tree_entry* twin) {
    if (twin == nullptr) compare(entry, nullptr);
  });
}

}  // namespace

LineUpdate Repository::Walk(const std::string& tip, const CommitLine& known) const {
  const FaultScope scope(fault_mark_);
  const std::string known_tip = known.Empty() ? "" : known.At(*known.Tip()).id;
  LineUpdate update{.rewritten = true};
  std::vector<WalkedCommit> line;
  for (git_oid next = ToOid(tip);; next = line.back().parents.front()) {
    update.rewritten = known_tip.empty() || ToHex(next) != known_tip;
    if (!update.rewritten) break;
    line.push_back(ReadCommit(repository_.get(), next));
    if (line.back().parents.empty()) break;
  }

  std::unordered_set<std::string> seen;
  if (std::any_of(line.begin(), line.end(), [](const WalkedCommit& one) { return one.commit.is_merge; })) {
    for (const WalkedCommit& one : line) seen.insert(one.commit.id);
  }
  update.steps.reserve(line.size());
  const auto is_new = [&](const std::string& id) {
    return (update.rewritten || !known.Find(id).Reachable()) && seen.insert(id).second;
  };
  for (auto one = line.rbegin(); one != line.rend(); ++one) {
    std::vector<Commit> merged_in = ReadMergedIn(repository_.get(), *one, is_new);
    update.steps.push_back({std::move(one->commit), std::move(merged_in)});
  }
  return update;
}

std::optional<Place> Repository::LastContained(const std::string& commit, const CommitLine& line) const {
  const FaultScope scope(fault_mark_);
  std::optional<Place> last;
  std::unordered_set<std::string> seen;
  std::vector<git_oid> waiting = {ToOid(commit)};
  while (!waiting.empty()) {
    Checkpoint();
    const git_oid oid = waiting.back();
    waiting.pop_back();
    const std::string id = ToHex(oid);
    if (const CommitLocation location = line.Find(id); location.OnLine()) {
      last = std::max(location.place, last);
    } else if (seen.insert(id).second) {
      const std::vector<git_oid> parents = ReadCommit(repository_.get(), oid).parents;
      waiting.insert(waiting.end(), parents.begin(), parents.end());
    }
  }
  return last;
}

std::optional<std::vector<std::string>> Repository::ChangedPaths(const std::string& from, const std::string& to) const {
  const FaultScope scope(fault_mark_);
  const auto tree_id = [&](const std::string& commit) {
    const git_oid oid = ToOid(commit);
    git_commit* found = nullptr;
    CheckGit(git_commit_lookup(&found, repository_.get(), &oid), "cannot read a commit");
    return *git_commit_tree_id(CommitHandle(found).get());
  };
  std::vector<std::string> paths;
  try {
    const auto parents = from.empty() ? ReadCommit(repository_.get(), ToOid(to)).parents : std::vector{ToOid(from)};
    if (parents.empty()) return std::nullopt;
    const git_oid before = tree_id(ToHex(parents.front()));
    const git_oid after = tree_id(to);
    DiffTrees(repository_.get(), &before, &after, "", paths);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace nightjar
