#include "bot/publish/post_log.h"

#include <map>
#include <tuple>

#include "store/lease.h"

namespace nightjar {
namespace {

// The answers to recent queries. One PR run has a week's PRs planned again, and nearly none of their posts has changed.
class SelectCache {
 public:
  // Null if it is not kept.
  const Posts* Find(const PostQuery& query) const {
    const auto found = answers_.find({query.kind, query.pr, query.commit});
    return found == answers_.end() ? nullptr : &found->second;
  }

  void Keep(const PostQuery& query, const Posts& posts) {
    if (Weight(posts) > kMostPosts / 4) return;
    if (weight_ + Weight(posts) > kMostPosts) *this = {};
    answers_[{query.kind, query.pr, query.commit}] = posts;
    weight_ += Weight(posts);
  }

  // Drops the answer to every query that matches the key.
  void Drop(const PostKey& key) {
    for (const auto& kind : {std::optional(key.kind), std::optional<PostKind>()}) {
      for (const auto& pr : {key.pr, std::optional<PrNumber>()}) {
        for (const auto& commit : {std::optional(key.commit), std::optional<std::string>()}) {
          if (const auto answer = answers_.extract({kind, pr, commit})) weight_ -= Weight(answer.mapped());
        }
      }
    }
  }

 private:
  // A few weeks of a busy project's PRs.
  static constexpr size_t kMostPosts = 8192;

  static size_t Weight(const Posts& posts) { return posts.size() + 1; }

  std::map<std::tuple<std::optional<PostKind>, std::optional<PrNumber>, std::optional<std::string>>, Posts> answers_;
  size_t weight_ = 0;
};

class StoredLog : public PostLog {
 public:
  StoredLog(Store& store, RepoId repo) : store_(store), repo_(repo), lease_(store.database().Location(), repo) {}

  bool TakeLead() override {
    ForgetReads();
    return lease_.Acquire();
  }
  bool StillLeads() override { return lease_.Held(); }
  std::optional<Post> Find(const PostKey& key) override { return store_.FindPost(repo_, key); }

  Posts Select(const PostQuery& query) override {
    if (const Posts* kept = cache_.Find(query)) return *kept;
    Posts posts = store_.SelectPosts(repo_, query);
    cache_.Keep(query, posts);
    return posts;
  }

  void Save(const PostKey& key, const Post& post) override {
    // First, as a write that fails may yet have been made.
    cache_.Drop(key);
    store_.SavePost(repo_, key, post);
  }

  void ForgetReads() override { cache_ = {}; }
  std::vector<ChatCommand> OpenCommands() override { return store_.OpenCommands(repo_); }

 private:
  Store& store_;
  const RepoId repo_;
  Lease lease_;
  SelectCache cache_;
};

class DryRunLog : public PostLog {
 public:
  DryRunLog(Store& store, RepoId repo) : store_(store), repo_(repo) {}

  bool TakeLead() override { return true; }
  bool StillLeads() override { return true; }

  std::optional<Post> Find(const PostKey& key) override {
    const auto found = unsaved_.find(key);
    return found != unsaved_.end() ? found->second : store_.FindPost(repo_, key);
  }

  Posts Select(const PostQuery& query) override {
    Posts posts = store_.SelectPosts(repo_, query);
    for (const auto& [key, post] : unsaved_) {
      if (query.Matches(key)) posts[key] = post;
    }
    return posts;
  }

  void Save(const PostKey& key, const Post& post) override { unsaved_[key] = post; }
  void ForgetReads() override {}
  std::vector<ChatCommand> OpenCommands() override { return {}; }

 private:
  Store& store_;
  const RepoId repo_;
  Posts unsaved_;
};

}  // namespace

std::unique_ptr<PostLog> StoredPostLog(Store& store, RepoId repo) { return std::make_unique<StoredLog>(store, repo); }

std::unique_ptr<PostLog> DryRunPostLog(Store& store, RepoId repo) { return std::make_unique<DryRunLog>(store, repo); }

}  // namespace nightjar
