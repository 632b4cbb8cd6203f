#pragma once

#include "bot/reconcile/service.h"
#include "server/http.h"

namespace nightjar {

// Answers any request. Never throws. Thread-safe.
Response Route(Service& service, const Request& request);

}  // namespace nightjar
