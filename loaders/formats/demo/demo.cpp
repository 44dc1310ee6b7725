#include "loaders/formats/demo/demo.h"

#include "loaders/formats/demo/valley.h"
#include "loaders/formats/demo/world.h"

#include <array>

namespace cairn {

Format make_demo_format() {
    static constexpr std::array demos{
        Demo{"demo:valley", "Demo Valley", open_valley_demo},
        Demo{"demo:world", "Demo World", open_world_demo},
    };
    return {"demo", "", "", "", nullptr, SchemeOpener{"demo:", demos}};
}

}  // namespace cairn
