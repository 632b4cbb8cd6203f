#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "store/store.h"

// One repository's part of the store as text files, which is what a data branch holds. docs/ci.md has the layout. Runs
// never change, so each has a file of its own, and two writers can add theirs without a conflict. All else is under
// state/, and needs one writer at a time.
namespace nightjar {

// By path, a function that reads the file.
using ArchiveFiles = std::map<std::string, std::function<std::string()>>;

// Adds what the store lacks, in one transaction; what it has already stays. Files of other folders are passed over.
// Returns how many runs were new. Throws InputError, naming the file, for one that is damaged or of a later format.
int ImportArchive(Store& store, RepoId repo, const ArchiveFiles& files);

struct ArchiveChanges {
  std::map<std::string, std::string> written;
  std::set<std::string> deleted;
};

// What brings the runs of an archive that has the files `present` into line with the store.
ArchiveChanges ExportRuns(Store& store, RepoId repo, const std::set<std::string>& present);
// Every file under state/.
std::map<std::string, std::string> ExportState(Store& store, RepoId repo);

}  // namespace nightjar
