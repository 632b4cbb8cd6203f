#include "server/readers.h"

#include <fmt/format.h>

#include <exception>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "git/repository.h"

namespace nightjar {
namespace {

// Thrown at a checkpoint, to move a question to the slow lane.
struct NotQuick : std::exception {};

}  // namespace

Readers::Readers(const Limits& limits, std::function<Moment()> clock)
    : limits_(limits), clock_(std::move(clock)), replies_(limits.anonymous_bytes) {}

Response Readers::Serve(const Request& request, bool anonymous, const Answer& answer) {
  Reader reader(*this, request, anonymous);
  if (!anonymous) return answer(reader);
  try {
    return ServeIn(quick_, reader, answer);
  } catch (const NotQuick&) {
    reader.quick_ = false;
  }
  return ServeIn(slow_, reader, answer);
}

Response Readers::ServeIn(Lane& lane, Reader& reader, const Answer& answer) {
  Hold turn = reader.WaitIn(lane);
  Response response = answer(reader);
  response.until_sent = replies_.Take(response.body.size());
  response.until_encoded = std::move(turn);
  return response;
}

Response Readers::ServeFile(const Request& request, Response response) {
  constexpr size_t kCheapBytes = 16 << 10;
  if (response.body.size() > kCheapBytes) response.until_encoded = Reader(*this, request, true).WaitIn(files_);
  return response;
}

Reader::Reader(Readers& readers, const Request& request, bool anonymous)
    : readers_(readers),
      request_(request),
      anonymous_(anonymous),
      deadline_(readers.clock_() + readers.limits_.request_time) {}

Hold Reader::WaitIn(Lane& lane) {
  const auto check = [this] { CheckWanted(readers_.clock_()); };
  Hold turn = lane.Enter(check);
  if (!turn) throw HttpError(429, "too many readers without a token are waiting; try again, or send one");
  check();
  return turn;
}

void Reader::CheckWanted(Readers::Moment now) {
  constexpr std::chrono::milliseconds kLookInterval(5);
  if (now >= next_look_) {
    next_look_ = now + kLookInterval;
    if (request_.abandoned()) throw HttpError(499, "the client has gone");
  }
  if (anonymous_ && now > deadline_) {
    throw HttpError(429, "this is taking too long for a reader without a token; try again, ask for less, or send one");
  }
}

void Reader::CheckWork(size_t reply_bytes, size_t kept_bytes) {
  const Readers::Moment now = readers_.clock_();
  CheckWanted(now);
  if (!anonymous_) return;
  readers_.replies_.RequireRoom(reply_bytes);
  kept_bytes_ += kept_bytes;
  if (kept_bytes_ > readers_.limits_.anonymous_bytes) throw TooLargeWithoutToken(readers_.limits_.anonymous_bytes);
  if (quick_ && (now > quick_until_ || reply_bytes + kept_bytes_ > Readers::kQuickBytes)) throw NotQuick();
}

CheckpointScope Reader::Watch(const std::string& out) {
  // From here on, since a wait for the snapshot or for a fetch says nothing of the question.
  quick_until_ = readers_.clock_() + Readers::kQuickTime;
  kept_bytes_ = 0;
  return CheckpointScope([this, &out](size_t kept_bytes) { CheckWork(out.size(), kept_bytes); });
}

bool Reader::MayFetch(const std::string& repo) {
  if (!anonymous_) return true;
  const Readers::Moment now = readers_.clock_();
  const std::lock_guard lock(readers_.fetch_mutex_);
  Readers::Moment& next = readers_.next_fetch_[repo];
  if (now < next) return false;
  next = now + Readers::kFetchInterval;
  return true;
}

void Reader::RequireNear(const std::string& revision) const {
  constexpr int64_t kMostSteps = 1000;
  if (!anonymous_ || StepsBackIn(revision) <= kMostSteps) return;
  throw InputError(
      fmt::format("without a token, a revision may go back {} commits, and {} goes further; name the commit itself",
                  kMostSteps, Quoted(revision)));
}

}  // namespace nightjar
