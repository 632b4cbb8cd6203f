#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/results.h"
#include "store/store.h"

// For this folder only: reads the runs in force back. Neither engine notices a page of zeros inside a blob, which would
// read as results of 0, so every blob is held against the digest that it was stored under. Throws StoreError.
namespace nightjar {

// The series of the nightlies stored after write number `after`, but for the list with the digest `except`.
std::vector<std::vector<Series>> ReadNightlySeries(Connection& sql, RepoId repo,
                                                   const std::vector<std::string>& tracked, int64_t after,
                                                   const std::string& except = "");

// Runs that share a list of series come back as one Results.
std::vector<Results> ReadRuns(Connection& sql, RepoId repo, int64_t after);

}  // namespace nightjar
