#include "git/repository.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "git/origin.h"
#include "support/checks.h"
#include "support/scratch.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace nightjar {
namespace {

// Returns whether the line was rewritten.
bool CatchUp(const Repository& repository, CommitLine& line) {
  LineUpdate update = repository.Walk(repository.BranchTip("main").value_or(""), line);
  const bool rewritten = update.rewritten;
  line.Apply(std::move(update));
  return rewritten;
}

TEST_CASE("the line follows first parents, whatever the dates say") {
  const Origin origin;
  const std::string root = origin.Commit("Root", "2030-01-01T00:00:00Z");
  const std::string second = origin.Commit("Second (#1)", "2001-01-01T00:00:00Z");
  const std::string side = origin.MergeFrom(root, "1999-01-01T00:00:00Z");
  CommitLine line;
  CatchUp(origin.Open(), line);
  REQUIRE(line.End() == Place(3));
  CHECK(line.At(Place(1)).id == second);
  CHECK(FormatDate(line.At(Place(1)).time) == "2001-01-01");
  CHECK(line.At(Place(2)).is_merge);
  CHECK(line.At(Place(2)).body_line == "The title");
  CHECK(line.MergedInAt(Place(2)).size() == 1);
  CHECK(line.Find(side).state == CommitLocation::State::kOffLine);
  CHECK(line.Find(side).place == Place(2));
}

TEST_CASE("a walk reads only what is new, unless the line was rewritten") {
  const Origin origin;
  const std::string root = origin.Commit("Root");
  const std::string side = origin.MergeFrom(root);
  CommitLine line;
  CatchUp(origin.Open(), line);
  CHECK(origin.Open().Walk(origin.Head(), line).steps.empty());

  origin.MergeFrom(side);
  CHECK_FALSE(CatchUp(origin.Open(), line));
  REQUIRE(line.End() == Place(3));
  CHECK(line.MergedInAt(Place(2)).size() == 1);
  CHECK(line.Find(side).place == Place(1));

  const std::string old_tip = origin.Head();
  origin.Git("reset -q --hard " + root);
  SUBCASE("by a force-push") {
    CHECK(CatchUp(origin.Open(), line));
    CHECK_FALSE(line.Find(old_tip).Reachable());
  }
  SUBCASE("by a merge that makes the old tip a second parent") {
    origin.Git("merge -q --no-ff -m Foxtrot " + old_tip);
    CHECK(CatchUp(origin.Open(), line));
    CHECK(line.Find(old_tip).state == CommitLocation::State::kOffLine);
  }
}

TEST_CASE("a shallow clone and a plain folder are refused with advice") {
  const Origin origin;
  origin.Commit("Root");
  origin.Commit("Second");
  origin.Shell("mkdir origin/plain && git clone -q --depth 1 " + origin.Url() + " shallow");
  CHECK_HOLDS(RefusalOf([&] { origin.Open("shallow"); }), "fetch --unshallow");
  CHECK_HOLDS(RefusalOf([&] { origin.Open("origin/plain"); }), "not a git clone");
}

TEST_CASE("changed paths take in additions, removals and a file that becomes a folder") {
  const Origin origin;
  origin.Shell("cd origin && mkdir -p a/b same && touch a/b/gone a/edited turns same/file");
  const std::string before = origin.Commit("Root");
  origin.Shell("cd origin && rm -r a/b turns && mkdir turns && touch turns/in new && echo x > a/edited");
  const std::string after = origin.Commit("Second");
  const std::vector<std::string> paths = {"a/b/gone", "a/edited", "new", "turns", "turns/in"};
  CHECK(origin.Open().ChangedPaths(before, after) == paths);
  CHECK(origin.Open().ChangedPaths(after, before) == paths);

  // A partial clone has the whole line, and the paths if it has the trees.
  origin.Git("config uploadpack.allowFilter true");
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler known_leak;  // libgit2 1.5 leaks while it reads such a clone's extensions.
#endif

  for (const std::string filter : {"blob:none", "tree:0"}) {
    origin.Shell(fmt::format("rm -rf partial && git clone -q --bare --filter={} {} partial", filter, origin.Url()));
    CommitLine line;
    CatchUp(origin.Open("partial"), line);
    CHECK(line.End() == Place(2));
    CHECK(origin.Open("partial").ChangedPaths(before, after).has_value() == (filter == "blob:none"));
  }
}

TEST_CASE("tags, branches and prefixes resolve to commits") {
  const Origin origin;
  const std::string root = origin.Commit("Root");
  origin.Git("tag -a v1 -m Release");
  origin.Git("branch release");
  origin.Commit("Second");
  origin.Shell("git clone -q origin clone");
  const Repository clone = origin.Open("clone");
  CHECK(clone.HeadBranch() == "main");
  CHECK(clone.Resolve("v1") == root);
  CHECK(clone.Resolve("main~1") == root);
  CHECK(clone.Resolve(root.substr(0, 7)) == root);
  CHECK(clone.BranchTip("release") == root);
  CHECK_HOLDS(clone.OriginUrl().value_or(""), "origin");
  for (const char* unknown : {"", "v2", ":/Root", "v1..main", "0000000"}) CHECK_FALSE(clone.Resolve(unknown));
}

TEST_CASE("a SHA-256 repository is refused as that") {
  const Origin origin;
  origin.Shell("git init -q --object-format=sha256 newer");
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler known_leak;  // libgit2 1.5 leaks while it reads a clone's extensions.
#endif
  CHECK_HOLDS(RefusalOf([&] { origin.Open("newer"); }), "uses SHA-256 object names");
}

TEST_CASE("one wrong byte in a pack's index is found") {
  const Origin origin;
  origin.Commit("Root");
  origin.Git("gc -q");
  CHECK_FALSE(origin.Open().FindDamagedPack());
  origin.Shell(
      "cd origin/.git/objects/pack && chmod u+w *.idx && printf x | dd of=$(ls *.idx) seek=9 bs=1 conv=notrunc "
      "status=none");
  CHECK(origin.Open().FindDamagedPack().value_or("").extension() == ".pack");
}

TEST_CASE("an index that has no pack is no damaged pack") {
  const Origin origin;
  origin.Commit("Root");
  origin.Git("gc -q");
  origin.Shell("cd origin/.git/objects/pack && cp *.idx pack-left-behind.idx");
  CHECK_FALSE(origin.Open().FindDamagedPack());
}

TEST_CASE("a prefix that fits two commits is refused") {
  const Origin origin;
  origin.Shell(R"(for i in $(seq 1000); do
      printf 'commit refs/heads/main\ncommitter Test <test@example.invalid> %s +0000\ndata 0\n' "$i"
    done | git -C origin fast-import --quiet)");
  const std::string shared = origin.Git("rev-list main | cut -c1-4 | sort | uniq -d | head -n 1");
  REQUIRE(shared.size() == 4);
  CHECK_HOLDS(RefusalOf([&] { origin.Open().Resolve(shared); }), "give more digits");
}

TEST_CASE("a mirror follows its branches and tags through a force-push, and a failed fetch moves nothing") {
  const Origin origin;
  const std::string root = origin.Commit("Root");
  origin.Git("branch untracked");
  const std::string second = origin.Commit("Second");
  origin.Git("tag v1");
  Repository mirror = Repository::OpenMirror(origin / "mirror");
  CHECK_FALSE(mirror.BranchTip("main"));
  mirror.Fetch({origin.Url(), {"main"}});
  CHECK(mirror.BranchTip("main") == second);
  CHECK(mirror.Resolve("v1") == second);
  CHECK_FALSE(mirror.BranchTip("untracked"));

  CHECK_HOLDS(RefusalOf<std::runtime_error>([&] { mirror.Fetch({origin.Url() + "-gone", {"main"}}); }), "cannot fetch");
  CHECK_HOLDS(RefusalOf<std::runtime_error>([&] { mirror.Fetch({origin / "gone", {"main"}}); }), "there is no folder");
  CHECK(mirror.BranchTip("main") == second);

  origin.Git("reset -q --hard " + root);
  const std::string instead = origin.Commit("Instead");
  origin.Shell("touch mirror/refs/heads/main.lock");  // As a crash leaves it.
  Repository::OpenMirror(origin / "mirror").Fetch({origin.Url(), {"main"}});
  CHECK(mirror.BranchTip("main") == instead);
}

TEST_CASE("a mirror drops the references that would stand in the way of new ones") {
  const Origin origin;
  const std::string root = origin.Commit("Root");
  origin.Git("tag v1");
  origin.Git("branch release");
  Repository mirror = Repository::OpenMirror(origin / "mirror");
  mirror.Fetch({origin.Url(), {"main", "release"}});
  for (const char* change : {"tag -d v1", "tag v1/rc1", "branch -m release release/1"}) origin.Git(change);
  CHECK(mirror.Fetch({origin.Url(), {"main", "release/1"}}) == std::vector<std::string>{"main", "release/1"});
  CHECK_FALSE(mirror.Resolve("v1"));
  CHECK(mirror.Resolve("v1/rc1") == root);
  CHECK(mirror.BranchTip("release/1") == root);
  CHECK(mirror.IsSound());
}

TEST_CASE("the packs of many fetches are joined, and nothing is lost") {
  const Origin origin;
  Repository mirror = Repository::OpenMirror(origin / "mirror");
  const std::string root = origin.Commit("Root");
  int fetches = 0;
  do {
    origin.Shell(fmt::format("echo {0} > origin/{0}", fetches));
    origin.Commit("Next");
    mirror.Fetch({origin.Url(), {"main"}});
    REQUIRE(++fetches < 40);
  } while (!mirror.JoinSmallPacks());
  CHECK(fetches == 33);
  CHECK(origin.Shell("ls mirror/objects/pack | wc -l") == "2");
  CHECK(origin.Shell("git -C mirror fsck --no-dangling 2>/dev/null && echo whole") == "whole");
  CHECK(mirror.IsSound());
  CHECK(mirror.Walk(origin.Head(), {}).steps.size() == 34);
  CHECK(mirror.ChangedPaths(root, origin.Head()).value_or(std::vector<std::string>()).size() == 33);
}

}  // namespace
}  // namespace nightjar
