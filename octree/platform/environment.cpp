#include "octree/platform/environment.h"

#include <cstdlib>

namespace cairn {

std::optional<std::string> get_environment_variable(const char* name) {
    const char* value = secure_getenv(name);
    if (value == nullptr) return std::nullopt;
    return value;
}

void set_environment_variable(const char* name, const std::optional<std::string>& value) {
    value ? setenv(name, value->c_str(), 1) : unsetenv(name);  // NOLINT(concurrency-mt-unsafe): see the contract.
}

}  // namespace cairn
