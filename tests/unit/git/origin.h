#pragma once

#include <fmt/format.h>

#include <string>

#include "git/repository.h"
#include "support/scratch.h"

namespace nightjar {

// A real repository in the folder "origin", made with git itself.
class Origin : public Scratch {
 public:
  Origin() { Shell("git init -q -b main origin"); }

  std::string Git(const std::string& arguments, const std::string& date = "2026-05-04T08:00:00Z") const {
    return Shell(
        fmt::format("GIT_CONFIG_GLOBAL=/dev/null GIT_COMMITTER_DATE={} git -C origin -c user.name=Test -c "
                    "user.email=test@example.invalid {}",
                    date, arguments));
  }
  std::string Head() const { return Git("rev-parse HEAD"); }
  std::string Commit(const std::string& subject, const std::string& date = "2026-05-04T08:00:00Z") const {
    Git("add -A");
    Git(fmt::format("commit -q --allow-empty -m '{}'", subject), date);
    return Head();
  }
  // Merges a branch that starts at `from` and has one commit, which it returns.
  std::string MergeFrom(const std::string& from, const std::string& date = "2026-05-04T08:00:00Z") const {
    Git("checkout -q --detach " + from);
    std::string side = Commit("Side work", date);
    Git("checkout -q main");
    Git("merge -q --no-ff -m 'Merge pull request #2 from fork/side' -m 'The title' " + side);
    return side;
  }
  Repository Open(const std::string& folder = "origin") const { return Repository::Open(*this / folder); }
  std::string Url() const { return "file://" + (*this / "origin").string(); }
};

}  // namespace nightjar
