// Reverts, rollups and PRs' own diffs, from commits that git itself wrote.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <functional>

#include "analysis/history/history.h"
#include "analysis/history/pull_subjects.h"
#include "git/origin.h"
#include "git/shared_repository.h"
#include "support/world.h"

namespace nightjar {
namespace {

using Paths = std::vector<std::string>;

// A repository that is read as the command line reads one.
class Branch : public Origin {
 public:
  Branch() { Commit("Root"); }

  // A commit that adds one file.
  std::string Add(const std::string& file, const std::string& subject) const {
    Shell(fmt::format("echo {0} > origin/{0}", file));
    return Commit(subject);
  }

  // Does `work` on a branch from `from`, and merges that into what is checked out. Returns the merge.
  std::string Merge(const std::string& subject, const std::string& body, const std::function<void()>& work,
                    const std::string& from = "HEAD") const {
    const std::string base = Head();
    Git("checkout -q --detach " + from);
    work();
    const std::string head = Head();
    Git("checkout -q --detach " + base);
    Git(fmt::format("merge -q --no-ff -m '{}' -m '{}' {}", subject, body, head));
    return Head();
  }

  // PR 203, of the members 201 and 202.
  void Rollup() {
    const std::string base = Head();
    rollup = Merge("Auto merge of #203 - dev:rollup-abc, r=rev", "Rollup of 2 pull requests", [&] {
      const auto docs = [&] { heads[201] = Add("guide.md", "Write a guide"); };
      const auto code = [&] {
        first_of_202 = Add("cache.c", "Add a cache");
        heads[202] = Add("cache.md", "Describe it");
      };
      merges[201] = Merge("Rollup merge of #201 - dev:guide, r=rev", "A guide", docs, base);
      heads[203] = merges[202] = Merge("Rollup merge of #202 - dev:fix/cache, r=a,b", "A cache", code, base);
    });
  }

  // The PRs are those that subjects name, after `amend`.
  const Snapshot& Read(const std::function<void(PullRequest&)>& amend = {}) {
    const auto repository = std::make_shared<SharedRepository>();
    repository->Use(Open());
    History history(std::make_shared<const Rules>(ReadRules("generic")), {"main"}, 1, LookupsIn(repository));
    history.Advance(0, Open().Walk(Head(), {}));
    for (PullRequest& pull : PullsFromSubjects(history.line(0))) {
      if (amend) amend(pull);
      history.AddPull(pull);
    }
    snapshot_ = history.Publish().front().snapshot;
    return *snapshot_;
  }

  // The PR that reverts `pr`; 0 for a direct push.
  std::optional<int> Reverter(int pr) {
    const std::optional<Revert> revert = Read().RevertOf(PrNumber(pr));
    return revert ? std::optional(revert->by.value_or(PrNumber(0)).value()) : std::nullopt;
  }

  std::string rollup, first_of_202;
  std::map<int, std::string> heads, merges;

 private:
  std::shared_ptr<const Snapshot> snapshot_;
};

TEST_CASE_FIXTURE(Branch, "git's own revert names its commit, whatever its subject becomes") {
  const std::string culprit = Add("a", "Tune (#1)");
  Add("b", "Tune (#2)");
  SUBCASE("in full") { Git("revert --no-edit " + culprit); }
  SUBCASE("by reference") { Git("revert --no-edit --reference " + culprit); }
  CHECK(Reverter(1) == 0);
  Git(R"sh(commit -q --amend -m 'Back it out (#3)' -m "$(git -C origin log -1 --format=%b)")sh");
  CHECK(Reverter(1) == 3);
  CHECK_FALSE(Reverter(2));
  CHECK(Read().RevertedBetween(Place(2), Place(3)) == Places(1));
}

TEST_CASE_FIXTURE(Branch, "a merge is reverted by a commit inside another PR, and relanded by the revert of that") {
  const std::string merge = Merge("Merge pull request #1 from dev/cache", "Cache", [&] { Add("a", "Work"); });
  const std::string revert =
      Merge("Merge pull request #2 from dev/undo", "Undo it", [&] { Git("revert --no-edit -m 1 " + merge); });
  Git("revert --no-edit -m 1 " + revert);
  CHECK(Reverter(1) == 2);
  CHECK(Reverter(2) == 0);
  CHECK(Read().RelandedBetween(Place(0), Place(2)).empty());
  CHECK(Read().RelandedBetween(Place(2), Place(3)) == Places(1));
}

TEST_CASE_FIXTURE(Branch, "a direct push is reverted too") {
  Git("revert --no-edit " + Add("a", "Rewrite the resolver"));
  CHECK(Read().RevertOf(Place(1)) == Revert{Place(2)});
}

TEST_CASE_FIXTURE(Branch, "what a PR takes back within itself is no revert") {
  const std::string earlier = Add("a", "Tidy (#1)");
  std::function<void()> work;
  SUBCASE("its own commit") {
    work = [&] { Git("revert --no-edit " + Add("b", "Tidy")); };
  }
  SUBCASE("its own commit, by a hash that a rebase has outdated") {
    work = [&] {
      Add("b", "Tidy");
      Commit("Revert \"Tidy\"\n\nThis reverts commit 0123456789abcdef.");
    };
  }
  SUBCASE("a revert that it only tried") {
    work = [&] {
      Git("revert --no-edit " + earlier);
      Git("revert --no-edit HEAD");
    };
  }
  Merge("Merge pull request #2 from dev/topic", "More", work);
  CHECK(Read().RevertedBetween(Place(0), Place(2)).empty());
}

TEST_CASE_FIXTURE(Branch, "a partial revert does not count, though it keeps git's line") {
  Commit(fmt::format("Partially revert \"Tune (#1)\" (#2)\n\nThis reverts commit {}.", Add("a", "Tune (#1)")));
  CHECK_FALSE(Reverter(1));
}

TEST_CASE_FIXTURE(Branch, "a rollup's members are PRs with their own titles, branches and diffs") {
  Rollup();
  const Snapshot& snapshot = Read();
  const PlacedPull& member = *snapshot.pulls().Find(PrNumber(202));
  CHECK(member.title == "A cache");
  CHECK(member.head_branch == "fix/cache");
  CHECK(member.head_commit == heads[202]);
  CHECK(*snapshot.PathsOf(member) == Paths{"cache.c", "cache.md"});
  CHECK(snapshot.IsInert(snapshot.PathsOf(*snapshot.pulls().Find(PrNumber(201)))));
  CHECK(snapshot.PathsOf(*snapshot.pulls().Find(PrNumber(203)))->size() == 3);
}

TEST_CASE_FIXTURE(Branch, "a rollup is placed whatever the forge gives as merge commits") {
  Rollup();
  std::function<void(PullRequest&)> amend;
  SUBCASE("the merges") {}
  SUBCASE("the heads") {
    amend = [](PullRequest& pull) { pull.merge_commit = pull.head_commit; };
  }
  SUBCASE("trial merges") {
    amend = [](PullRequest& pull) { pull.merge_commit = World::Id("trial"); };
  }
  SUBCASE("none") {
    amend = [](PullRequest& pull) { pull.merge_commit.clear(); };
  }
  const Snapshot& snapshot = Read(amend);
  const Landed landed = snapshot.pulls().LandedBetween(Place(0), Place(1));
  REQUIRE(landed.pulls == Prs(201, 202, 203));
  CHECK(landed.other_commits == 0);
  CHECK(*snapshot.PathsOf(*snapshot.pulls().Find(PrNumber(202))) == Paths{"cache.c", "cache.md"});
}

TEST_CASE_FIXTURE(Branch, "a revert reaches one member of a rollup, or all of it") {
  Rollup();
  bool all = false;
  SUBCASE("by the member's merge") { Git("revert --no-edit -m 1 " + merges[202]); }
  SUBCASE("by the member's commit") { Git("revert --no-edit " + first_of_202); }
  SUBCASE("by the member's title") { Commit("Revert \"A cache\""); }
  SUBCASE("by the rollup's merge") {
    Git("revert --no-edit -m 1 " + rollup);
    all = true;
  }
  CHECK(Reverter(202) == 0);
  CHECK(Reverter(201).has_value() == all);
  CHECK(Reverter(203).has_value() == all);
}

TEST_CASE_FIXTURE(Branch, "bors-ng's batch names each of its PRs") {
  const std::string root = Head();
  const std::string first = Add("a", "One");
  Git("checkout -q --detach " + root);
  const std::string second = Add("b", "Two");
  Git("checkout -q --detach " + root);
  Git(fmt::format("merge -q --no-ff -m 'Merge #1 #2' -m '1: Fast r=a a=b' -m 'Why.' -m '2: Slim r=a a=c' {} {}", first,
                  second));
  const Snapshot& snapshot = Read();
  REQUIRE(snapshot.pulls().LandedBetween(Place(0), Place(1)).pulls == Prs(1, 2));
  CHECK(snapshot.pulls().Find(PrNumber(1))->title == "Fast");
  CHECK(snapshot.pulls().Find(PrNumber(2))->title == "Slim");
  CHECK(snapshot.pulls().OtherCommitsBetween(Place(0), Place(1)).empty());
}

TEST_CASE("the diffs that are kept fit a budget of bytes, whichever are asked for") {
  constexpr size_t kBudget = 40'000;
  const Origin origin;
  std::vector<std::string> commits = {origin.Commit("Root")};
  for (int batch = 0; batch < 8; ++batch) {
    origin.Shell(fmt::format("for i in $(seq 20); do touch origin/{:x<150}-$i; done", batch));
    commits.push_back(origin.Commit("Twenty files"));
  }
  SharedRepository repository(kBudget);
  repository.Use(origin.Open());
  std::vector<std::weak_ptr<const Paths>> asked;
  for (size_t from = 0; from < commits.size(); ++from) {
    for (size_t to = from + 1; to < commits.size(); ++to) {
      const PathList paths = repository.ChangedPaths(commits[from], commits[to]);
      CHECK(paths->size() == 20 * (to - from));
      asked.emplace_back(paths);
    }
  }
  size_t kept_bytes = 0;
  for (const auto& one : asked) {
    if (const PathList kept = one.lock()) kept_bytes += kept->size() * kept->front().size();
  }
  CHECK(kept_bytes < kBudget);
  CHECK(repository.ChangedPaths(commits[7], commits[8]) == asked.back().lock());
}

}  // namespace
}  // namespace nightjar
