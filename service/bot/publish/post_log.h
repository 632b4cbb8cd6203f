#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/post.h"
#include "store/store.h"

namespace nightjar {

// The record of one repository's posts, and the right to add to it. One thread at a time. Throws StoreError.
class PostLog {
 public:
  virtual ~PostLog() = default;

  // Of the replicas on one database, one leads, and only that one may publish. False while another does.
  virtual bool TakeLead() = 0;
  // True if it has led without a break since it took the lead.
  virtual bool StillLeads() = 0;

  virtual std::optional<Post> Find(const PostKey& key) = 0;
  virtual Posts Select(const PostQuery& query) = 0;
  virtual void Save(const PostKey& key, const Post& post) = 0;

  // Only the leader writes, so a log may keep what it has read. This is for when the store may have changed all the
  // same, as by a restore.
  virtual void ForgetReads() = 0;

  // The commands that wait for the leader.
  virtual std::vector<ChatCommand> OpenCommands() = 0;
};

std::unique_ptr<PostLog> StoredPostLog(Store& store, RepoId repo);

// Reads the store, but keeps what it is given in memory. It always leads, and leaves commands to a real run.
std::unique_ptr<PostLog> DryRunPostLog(Store& store, RepoId repo);

}  // namespace nightjar
