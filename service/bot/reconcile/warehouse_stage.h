#pragma once

#include <optional>

#include "bot/facts/warehouse_source.h"
#include "bot/reconcile/pass.h"

namespace nightjar {

// Imports from the repository's warehouse each poll interval. It does nothing if there is none.
class WarehouseStage {
 public:
  explicit WarehouseStage(Pass& pass) : pass_(pass) {
    if (pass.repo.config.warehouse) source_.emplace(pass.repo, *pass.repo.config.warehouse);
  }

  void Run() {
    if (!source_) return;
    if (source_->Answered()) {
      pass_.Attempt("warehouse", backoff_, [&] {
        const bool more = source_->StoreAnswer(SecondsOf(pass_.Now()));
        if (!more) backoff_.not_before = pass_.NextPoll();
      });
    }
    if (!backoff_.Due(pass_.Now()) || pass_.repo.Stopping()) return;
    pass_.AttemptStore([&] { source_->Ask(SecondsOf(pass_.Now())); });
  }

  // An answer that is awaited wakes the reconciler by itself.
  Instant NextDue() const { return source_ && !source_->Asked() ? backoff_.not_before : Instant::max(); }
  bool HoldsPosts() const { return source_ && source_->HoldsPosts(); }

 private:
  Pass& pass_;
  std::optional<WarehouseSource> source_;
  Backoff backoff_;
};

}  // namespace nightjar
