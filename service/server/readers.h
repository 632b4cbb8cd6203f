#pragma once

// Admission control for questions. Any reader's work is dropped once it has gone. Anonymous readers also share a few
// turns and a budget of reply bytes. Nobody knows a question's cost beforehand, so they are scheduled by multilevel
// feedback: each starts in the quick lane, and one that outgrows its turn there starts again in the slow lane. It holds
// no memory while it waits, and expensive questions do not hold up cheap ones. docs/security.md lists the limits.

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "base/checkpoint.h"
#include "bot/config/config.h"
#include "server/http.h"
#include "server/lane.h"
#include "server/reply_budget.h"

namespace nightjar {

class Reader;

// Thread-safe. It must outlive the responses that it gives.
class Readers {
 public:
  using Moment = std::chrono::steady_clock::time_point;
  using Answer = std::function<Response(Reader&)>;

  static constexpr size_t kQuickPlaces = 2, kQuickQueue = 128;
  static constexpr size_t kSlowPlaces = 1, kSlowQueue = 32;
  static constexpr size_t kFilePlaces = 1, kFileQueue = 64;
  static constexpr std::chrono::milliseconds kQuickTime{200};
  static constexpr size_t kQuickBytes = 8 << 20;
  static constexpr std::chrono::minutes kFetchInterval{1};

  explicit Readers(const Limits& limits, std::function<Moment()> clock = std::chrono::steady_clock::now);

  // `answer` must change nothing, as it may be stopped at any checkpoint, and called twice. Throws HttpError.
  Response Serve(const Request& request, bool anonymous, const Answer& answer);
  // For an anonymous reply that costs nothing to make, such as a file. A large one waits for a turn to be compressed.
  Response ServeFile(const Request& request, Response response);

 private:
  friend class Reader;

  Response ServeIn(Lane& lane, Reader& reader, const Answer& answer);

  const Limits limits_;
  const std::function<Moment()> clock_;
  Lane quick_{kQuickPlaces, kQuickQueue};
  Lane slow_{kSlowPlaces, kSlowQueue};
  Lane files_{kFilePlaces, kFileQueue};
  ReplyBudget replies_;
  std::mutex fetch_mutex_;
  std::map<std::string, Moment> next_fetch_;  // By repository.
};

// One question on its way to an answer.
class Reader {
 public:
  Reader(Readers& readers, const Request& request, bool anonymous);

  // While the result lives, checkpoints hold the work, and the reply that grows in `out`, to this reader's limits.
  CheckpointScope Watch(const std::string& out);
  // True if it may have a repository fetched, and wait for that. Anonymous readers share one fetch in kFetchInterval.
  bool MayFetch(const std::string& repo);
  // Throws InputError if an anonymous reader's revision would take a long walk, which holds the mirror's lock.
  void RequireNear(const std::string& revision) const;

 private:
  friend class Readers;

  void CheckWanted(Readers::Moment now);
  void CheckWork(size_t reply_bytes, size_t kept_bytes);
  Hold WaitIn(Lane& lane);

  Readers& readers_;
  const Request& request_;
  const bool anonymous_;
  const Readers::Moment deadline_;
  Readers::Moment next_look_;  // At the connection.
  bool quick_ = true;
  Readers::Moment quick_until_;
  size_t kept_bytes_ = 0;
};

}  // namespace nightjar
