#pragma once

#include <string>
#include <string_view>

namespace nightjar {

struct Url {
  std::string origin;  // "https://host:port", lower case, without a default port.
  std::string host;
  std::string port;    // The scheme's, if the URL names none.
  std::string target;  // Path and query.
  std::string user;    // Decoded, as is the password.
  std::string password;
};

bool IsHttpUrl(std::string_view text);

// Throws InputError unless `text` is an http or https URL. The message does not repeat it, as it may hold a secret.
Url ParseUrl(std::string_view text);

}  // namespace nightjar
