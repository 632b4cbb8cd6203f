#include "bot/facts/warehouse_source.h"

#include <chrono>
#include <utility>

#include "base/log.h"
#include "base/metrics.h"

namespace nightjar {
namespace {

// The name of the runs' source, and of the cursor.
constexpr const char* kWarehouseKey = "warehouse";
constexpr int kFailuresThatHoldPosts = 5;

}  // namespace

void WarehouseSource::Ask(Time now) {
  if (Asked()) return;
  if (!poll_) {
    saved_cursor_ = repo_.shared.store.State(repo_.id, kWarehouseKey);
    poll_.emplace(settings_, saved_cursor_, now);
  }
  // As after a restart in the middle of an import.
  if (poll_->HasBacklog() && failures_ == 0) holds_posts_ = true;
  std::packaged_task<std::optional<ReducedRuns>()> read([this] { return poll_->Next(); });
  slice_ = read.get_future();
  worker_ = std::jthread([this, read = std::move(read)]() mutable {
    read();
    repo_.Wake();
  });
}

bool WarehouseSource::Answered() const {
  return Asked() && slice_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

bool WarehouseSource::StoreAnswer(Time now) {
  // Taken out, so that after a failure the next poll starts from what was saved.
  std::optional<WarehousePoll> poll = std::exchange(poll_, std::nullopt);
  if (!poll) return false;
  try {
    holds_posts_ = StoreSlice(*poll, now);
  } catch (const WarehouseQuotaError&) {
    // Nothing was lost, and starting again would spend the next quota on what this poll knows.
    poll_ = std::move(poll);
    holds_posts_ = true;
    throw;
  } catch (const std::exception&) {
    holds_posts_ = poll->HasBacklog() && ++failures_ <= kFailuresThatHoldPosts;
    throw;
  }
  failures_ = 0;
  if (holds_posts_) poll_ = std::move(poll);
  return holds_posts_;
}

bool WarehouseSource::StoreSlice(WarehousePoll& poll, Time now) {
  const std::optional<ReducedRuns> slice = slice_.get();
  Store& store = repo_.shared.store;
  // The poll's cursor would pass over the runs that a rolled-back store has lost.
  if (store.State(repo_.id, kWarehouseKey) != saved_cursor_) {
    throw WarehouseError("the store has changed under this import, which goes on from the store's own place");
  }
  const std::string cursor = poll.Cursor();
  if (!slice) {
    if (cursor != saved_cursor_) store.SetState(repo_.id, kWarehouseKey, cursor);
    return false;
  }
  const Results results = ToResults(*slice);
  const int added = store.ReplaceRuns(repo_.id, kWarehouseKey, results, kWarehouseKey, cursor, now);
  saved_cursor_ = cursor;
  for (const Run& run : results.runs) ProcessMetrics().CountSamples(run.samples.size());
  for (const std::string& warning : results.warnings) {
    Log(LogLevel::kWarning, "warehouse rows left out", {{"repo", repo_.config.name}, {"warning", warning}});
  }
  if (!results.runs.empty()) {
    Log(LogLevel::kInfo, "warehouse read",
        {{"repo", repo_.config.name},
         {"rows", slice->row_count},
         {"runs", std::ssize(results.runs)},
         {"new_runs", added}});
  }
  return true;
}

}  // namespace nightjar
