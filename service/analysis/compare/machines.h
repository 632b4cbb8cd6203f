#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

// What a reader must know of the machines behind a comparison. What they mean for a status is the judge's to say.
namespace nightjar {

// Pre and post ran on different machines.
struct MachineChange {
  std::string pre;
  std::string post;
  bool is_new = false;  // None of the recent nightlies ran on post's.
};

// Several machines measured one series at one commit.
struct MixedMachines {
  std::string commit;
  std::vector<std::string> machines;
};

struct MachineFindings {
  std::vector<MachineChange> changes;
  std::vector<MixedMachines> mixed;
};

// `rows` are of nightlies, and have been judged. A change to a machine that ran recently is left out unless a row
// moved with it, as a pool of runners would make one every night.
MachineFindings CheckMachines(const Snapshot& snapshot, std::span<const Row> rows);

}  // namespace nightjar
