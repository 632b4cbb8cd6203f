#pragma once

#include <string>

#include "bot/config/config.h"
#include "forge/rest_forge.h"

// What `nightjar doctor` asks of the credentials in one repository. Each returns what it found, or throws.
// They only read, so a token's right to write is known no better than the forge states it.
namespace nightjar {

std::string ExaminePermissions(ForgeClient& client, RestForge& forge, const RepoConfig& repo);

// Whether the service can look up who may give `/nightjar` commands.
std::string ExamineCommands(ForgeClient& client, RestForge& forge, const RepoDescription& described);

std::string ExamineIssues(RestForge& forge, const RepoDescription& described);
std::string ExamineWorkflow(RestForge& forge, const BisectConfig& bisect);

}  // namespace nightjar
