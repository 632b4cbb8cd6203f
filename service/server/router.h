#pragma once

#include "bot/reconcile/service.h"
#include "server/http.h"
#include "server/readers.h"

namespace nightjar {

// Answers any request. Never throws. Thread-safe.
Response Route(Service& service, Readers& readers, const Request& request);

}  // namespace nightjar
