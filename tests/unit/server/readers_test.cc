#include "server/readers.h"

#include <doctest/doctest.h>

#include <atomic>
#include <future>
#include <latch>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"

namespace nightjar {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMb = 1 << 20;

Response Cheap(Reader&) { return {}; }

Readers::Answer OfSize(size_t bytes) {
  return [bytes](Reader&) { return Response{200, std::string(bytes, 'x')}; };
}

// Readers with a budget of 32 MB, and a clock that moves only when it is told to.
struct Door {
  Response Serve(const Readers::Answer& answer, bool anonymous = true) {
    return readers.Serve(request, anonymous, answer);
  }

  int Status(const Readers::Answer& answer, bool anonymous = true) { return StatusOf(request, answer, anonymous); }

  int StatusOf(const Request& from, const Readers::Answer& answer, bool anonymous = true) {
    try {
      return readers.Serve(from, anonymous, answer).status;
    } catch (const HttpError& error) {
      return error.status;
    }
  }

  void Pass(std::chrono::milliseconds time) { elapsed_ms += time.count(); }

  // It takes `steps` of 100 ms, with a checkpoint after each.
  Readers::Answer Lasting(int steps) {
    return [this, steps](Reader& reader) {
      const std::string out;
      const CheckpointScope scope = reader.Watch(out);
      for (int step = 0; step < steps; ++step) {
        ++steps_taken;
        Pass(100ms);
        if (steps_taken == leaves_at_step) gone = true;
        Checkpoint();
      }
      return Response{};
    };
  }

  std::atomic<int64_t> elapsed_ms = 0;
  std::atomic<bool> gone = false;
  int steps_taken = 0;
  int leaves_at_step = 0;
  const Request request{.abandoned = [this] { return gone.load(); }};
  Readers readers{{.anonymous_bytes = 32 * kMb}, [this] { return Readers::Moment(1ms * elapsed_ms.load()); }};
};

// Anonymous readers that stand in a queue, each on its own thread.
class Crowd {
 public:
  explicit Crowd(Door& door) : door_(door) {}

  // Returns once its connection has been looked at, which happens first when it is in the quick lane's line.
  void Add() {
    Member& one = members_.emplace_back();
    one.request.abandoned = [this, &one] {
      if (!std::exchange(one.looked_at, true)) one.in_line.count_down();
      return gone.load();
    };
    one.status = std::async(std::launch::async, [this, &one] {
      return door_.StatusOf(one.request, [this](Reader&) {
        ++answered;
        return Response{};
      });
    });
    one.in_line.wait();
  }

  size_t CountWith(int status) {
    size_t count = 0;
    for (Member& one : members_) count += one.status.get() == status ? 1 : 0;
    return count;
  }

  std::atomic<bool> gone = false;
  std::atomic<size_t> answered = 0;

 private:
  struct Member {
    Request request;
    bool looked_at = false;
    std::latch in_line{1};
    std::future<int> status;
  };

  Door& door_;
  std::list<Member> members_;
};

// A response keeps its turn until the server has encoded it.
std::vector<Response> TakeQuickPlaces(Door& door) {
  std::vector<Response> holding;
  while (holding.size() < Readers::kQuickPlaces) holding.push_back(door.Serve(Cheap));
  return holding;
}

TEST_CASE("anonymous readers wait their turn, and past the queue get 429; a token waits for nobody") {
  Door door;
  std::vector<Response> holding = TakeQuickPlaces(door);
  Crowd crowd(door);
  for (size_t i = 0; i < Readers::kQuickQueue; ++i) crowd.Add();
  CHECK(door.Status(Cheap) == 429);
  CHECK(door.Status(Cheap, false) == 200);
  CHECK(crowd.answered == 0);
  holding.clear();
  CHECK(crowd.CountWith(200) == Readers::kQuickQueue);
  CHECK(door.Status(Cheap) == 200);
}

TEST_CASE("a reader that leaves the queue, or waits too long, is not worked for") {
  Door door;
  const std::vector<Response> holding = TakeQuickPlaces(door);
  Crowd leaving(door), staying(door);
  leaving.Add();
  staying.Add();
  leaving.gone = true;
  door.Pass(1s);
  CHECK(leaving.CountWith(499) == 1);
  door.Pass(Limits().request_time);
  CHECK(staying.CountWith(429) == 1);
  CHECK(leaving.answered + staying.answered == 0);
}

TEST_CASE("running work stops at the next checkpoint once its reader has gone") {
  for (const bool anonymous : {true, false}) {
    Door door;
    door.leaves_at_step = 7;
    CHECK(door.Status(door.Lasting(100), anonymous) == 499);
    CHECK(door.steps_taken == 7);
  }
}

TEST_CASE("only an anonymous question runs out of time") {
  Door door;
  CHECK(door.Status(door.Lasting(1000)) == 429);
  CHECK(door.steps_taken == 601);
  CHECK(door.Status(door.Lasting(1000), false) == 200);
}

TEST_CASE("a long question moves to the slow lane, and leaves the quick one free") {
  Door door;
  const Response slow = door.Serve(door.Lasting(10));
  CHECK(door.steps_taken == 3 + 10);
  CHECK(TakeQuickPlaces(door).size() == Readers::kQuickPlaces);
}

TEST_CASE("past the slow lane's queue, an expensive question gets 429 and a cheap one its answer") {
  Door door;
  const auto large = [](Reader& reader) {
    const std::string out;
    const CheckpointScope scope = reader.Watch(out);
    Checkpoint(Readers::kQuickBytes + 1);
    return Response{};
  };
  std::optional<Response> holding = door.Serve(large);
  std::latch refused(1);
  std::vector<std::future<int>> statuses;
  while (statuses.size() <= Readers::kSlowQueue) {
    statuses.push_back(std::async(std::launch::async, [&] {
      const int status = door.Status(large);
      if (status == 429) refused.count_down();
      return status;
    }));
  }
  refused.wait();
  CHECK(door.Status(Cheap) == 200);
  holding.reset();
  size_t answered = 0;
  for (auto& status : statuses) answered += status.get() == 200 ? 1 : 0;
  CHECK(answered == Readers::kSlowQueue);
}

TEST_CASE("a reply may have half of the budget that is free") {
  Door door;
  CHECK(door.Status(OfSize(16 * kMb + 1)) == 413);
  Hold unsent = door.Serve(OfSize(16 * kMb)).until_sent;
  CHECK(door.Status(OfSize(9 * kMb)) == 429);
  CHECK(door.Status(OfSize(8 * kMb)) == 200);
  CHECK(door.Status(OfSize(40 * kMb), false) == 200);
  unsent.reset();
  CHECK(door.Status(OfSize(9 * kMb)) == 200);
}

TEST_CASE("a small reply needs no room") {
  ReplyBudget budget(kMb);
  const Hold half = budget.Take(kMb / 2);
  CHECK_THROWS_AS(budget.Take(ReplyBudget::kFreeBytes + 1), HttpError);
  CHECK(budget.Take(ReplyBudget::kFreeBytes) == nullptr);
}

TEST_CASE("an answer is stopped as soon as its text, or what it keeps, is too large") {
  Door door;
  size_t megabytes = 0;
  const auto growing = [&](size_t text_bytes, size_t kept_bytes) {
    return [&megabytes, text_bytes, kept_bytes](Reader& reader) {
      std::string out;
      const CheckpointScope scope = reader.Watch(out);
      for (megabytes = 1; megabytes < 100; ++megabytes) {
        out.append(text_bytes, 'x');
        Checkpoint(kept_bytes);
      }
      return Response{};
    };
  };
  CHECK(door.Status(growing(kMb, 0)) == 413);
  CHECK(megabytes == 17);
  CHECK(door.Status(growing(0, kMb)) == 413);
  CHECK(megabytes == 33);
}

TEST_CASE("a large file waits for its turn to be compressed, and a small one does not") {
  Door door;
  const auto serve = [&](size_t bytes) { return door.readers.ServeFile(door.request, {200, std::string(bytes, 'x')}); };
  const Response holding = serve(100'000);
  door.gone = true;
  CHECK_THROWS_AS(serve(100'000), HttpError);
  CHECK(holding.until_encoded != nullptr);
  CHECK(serve(1000).until_encoded == nullptr);
}

TEST_CASE("anonymous readers share one fetch of each repository a minute") {
  Door door;
  const auto may_fetch = [&](const char* repo, bool anonymous = true) {
    return Reader(door.readers, door.request, anonymous).MayFetch(repo);
  };
  CHECK(may_fetch("acme/keeper"));
  door.Pass(59s);
  CHECK_FALSE(may_fetch("acme/keeper"));
  CHECK(may_fetch("acme/keeper", false));
  CHECK(may_fetch("acme/other"));
  door.Pass(1s);
  CHECK(may_fetch("acme/keeper"));
}

TEST_CASE("an anonymous reader's revision may not go far back") {
  Door door;
  const Reader anonymous(door.readers, door.request, true);
  for (const char* near : {"v1.2000", "master~1000", "v1^2000", "v1~500^~499"}) {
    CHECK_NOTHROW(anonymous.RequireNear(near));
  }
  for (const char* far : {"master~1001", "v1~600~600", "v1~99999999999999999999999"}) {
    CHECK_THROWS_AS(anonymous.RequireNear(far), InputError);
    CHECK_NOTHROW(Reader(door.readers, door.request, false).RequireNear(far));
  }
}

}  // namespace
}  // namespace nightjar
