#include "bot/publish/post_log.h"

#include "store/lease.h"

namespace nightjar {
namespace {

class StoredLog : public PostLog {
 public:
  StoredLog(Store& store, RepoId repo) : store_(store), repo_(repo), lease_(store.database().Location(), repo) {}

  bool TakeLead() override { return lease_.Acquire(); }
  bool StillLeads() override { return lease_.Held(); }
  std::optional<Post> Find(const PostKey& key) override { return store_.FindPost(repo_, key); }
  Posts Select(const PostQuery& query) override { return store_.SelectPosts(repo_, query); }
  void Save(const PostKey& key, const Post& post) override { store_.SavePost(repo_, key, post); }
  std::vector<ChatCommand> OpenCommands() override { return store_.OpenCommands(repo_); }

 private:
  Store& store_;
  const RepoId repo_;
  Lease lease_;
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
