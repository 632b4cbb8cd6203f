#include "bot/publish/plan.h"

#include <doctest/doctest.h>

#include "report/asking.h"

namespace nightjar {
namespace {

using State = PostContent::State;

// Such as "comment follow-up".
std::string ActionsOf(const Plan& plan) {
  std::vector<std::string> actions;
  if (plan.comment) actions.emplace_back(plan.comment->only_edit ? "edit" : "comment");
  if (plan.follow_up) actions.emplace_back("follow-up");
  if (plan.label) actions.emplace_back("label");
  if (plan.check) actions.emplace_back("check");
  if (plan.probe) actions.emplace_back("probe");
  if (plan.again) actions.emplace_back("wait");
  return fmt::format("{}", fmt::join(actions, " "));
}

// PR 1 between a nightly of 1,000 requests a second and one of `rps`, if there is one.
struct Planning {
  explicit Planning(std::optional<double> rps, int sharers = 0) {
    world.Night({{"rps", 1000}});
    for (int pr = 1; pr <= 1 + sharers; ++pr) world.Merge(pr);
    if (rps) world.Night({{"rps", *rps}});
  }

  Plan Make() {
    return PlanPull(ReportContextOn(world.assessor()), world.Of(1, Detail::kSummary), posts, policy,
                    InstantOf(world.now));
  }

  World world;
  RepoConfig repo;
  Policy policy{.repo = repo, .settings_hash = "settings"};
  Posts posts;
  const PostKey key{PostKind::kVerdict, PrNumber(1)};
};

Post Posted(Verdict announced) { return {7, ContentOf("an earlier text"), "settings", announced}; }

TEST_CASE("what follows from a verdict and the state of its comment") {
  struct Case {
    std::string_view name;
    std::optional<double> rps;
    std::optional<Post> post;
    std::string_view actions;
  };
  const Case cases[] = {
      {"pending, never posted", std::nullopt, std::nullopt, ""},
      {"clean, never posted", 1000, std::nullopt, "comment"},
      {"a regression, never posted", 500, std::nullopt, "comment"},
      {"a regression after clean", 500, Posted(Verdict::kClean), "comment follow-up"},
      {"a watch after clean", 900, Posted(Verdict::kClean), "comment"},
      {"a regression with new figures", 500, Posted(Verdict::kRegression), "comment"},
      {"a regression after a failure", 500, Posted(Verdict::kFailure), "comment"},
      {"pending after a regression", std::nullopt, Posted(Verdict::kRegression), "edit"},
      {"pending, and a request had no clear outcome", std::nullopt, Post{.unsure = true}, "edit"},
      {"pending, but asked for", std::nullopt, Post{.content = {State::kRequested}}, "comment"},
  };
  for (const Case& one : cases) {
    INFO(std::string(one.name));
    Planning planning(one.rps);
    if (one.post) planning.posts[planning.key] = *one.post;
    CHECK(ActionsOf(planning.Make()) == one.actions);
  }
}

TEST_CASE("what the policy adds, and what it holds back") {
  Planning planning(500, 3);
  std::string expected;
  SUBCASE("everything on") {
    planning.repo.label = planning.repo.check = true;
    planning.repo.bisect = {"bench.yml"};
    expected = "comment label check probe";
  }
  SUBCASE("the day's probes are spent") {
    planning.repo.bisect = {.workflow = "bench.yml", .runs_per_day = 1};
    planning.posts[{.kind = PostKind::kProbe, .commit = "another"}] = {.posted_at = planning.world.now - 60};
    expected = "comment wait";
  }
  SUBCASE("the PR is from before comment_since") { planning.policy.comment_since = planning.world.now; }
  SUBCASE("only failures earn a comment") { planning.repo.comment_on = Verdict::kFailure; }
  SUBCASE("the mirror is behind, and the news is no worse") {
    planning.policy.mirror_behind = true;
    planning.posts[planning.key] = Posted(Verdict::kRegression);
    expected = "wait";
  }
  SUBCASE("the mirror is behind, but the news is worse") {
    planning.policy.mirror_behind = true;
    planning.posts[planning.key] = Posted(Verdict::kClean);
    expected = "comment follow-up";
  }
  CHECK(ActionsOf(planning.Make()) == expected);
}

TEST_CASE("a post that shows the verdict needs nothing, and new settings alone do not rewrite one") {
  Planning planning(500);
  const Plan first = planning.Make();
  Post& post = planning.posts[planning.key] = Posted(Verdict::kRegression);
  post.evidence_hash = first.evidence.value().second;
  SUBCASE("it is current") { post.content = first.comment.value().content; }
  SUBCASE("other settings wrote it") { post.settings_hash = "earlier settings"; }
  CHECK(ActionsOf(planning.Make()).empty());
}

}  // namespace
}  // namespace nightjar
