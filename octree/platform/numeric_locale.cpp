#include "octree/platform/numeric_locale.h"

#include "octree/platform/environment.h"

#include <clocale>

namespace cairn {

void force_c_numeric_locale() {
    // LC_ALL would override LC_NUMERIC, so its value moves to LANG.
    const std::string locale_name = get_environment_variable("LC_ALL").value_or("");
    if (!locale_name.empty()) set_environment_variable("LANG", locale_name);
    set_environment_variable("LC_ALL", std::nullopt);
    set_environment_variable("LC_NUMERIC", "C");
    std::setlocale(LC_ALL, "");  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
}

}  // namespace cairn
