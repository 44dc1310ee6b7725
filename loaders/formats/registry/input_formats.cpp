#include "loaders/formats/registry/input_formats.h"

#include "loaders/formats/demo/demo.h"
#include "loaders/formats/points/copc/copc.h"
#include "loaders/formats/points/csv/delimited_text.h"
#include "loaders/formats/points/e57/e57.h"
#include "loaders/formats/points/ept/ept.h"
#include "loaders/formats/points/las_laz/las_laz.h"
#include "loaders/formats/points/pcd/pcd.h"
#include "loaders/formats/points/ply/ply.h"
#include "loaders/formats/points/potree/v1/potree1.h"
#include "loaders/formats/points/potree/v2/potree2.h"
#include "loaders/formats/points/ptx/ptx.h"
#include "loaders/formats/voxels/cvox/cvox.h"
#include "loaders/formats/voxels/minecraft/regions.h"
#include "loaders/formats/voxels/minecraft/schem.h"
#include "loaders/formats/voxels/vdb/vdb.h"
#include "loaders/formats/voxels/vox/vox.h"

#include <array>

namespace cairn {

std::span<const Format> get_formats() {
    // clang-format off
    static const std::array formats{
        make_potree1_format(),
        make_potree2_format(),
        make_ept_format(),
        make_copc_format(),
        make_las_format(),
        make_e57_format(),
        make_ply_format(),
        make_pcd_format(),
        make_vdb_format(),
        make_vox_format(),
        make_cvox_format(),
        make_schem_format(),
        make_region_format(),
        make_ptx_format(),
        make_delimited_format(),
        make_demo_format(),
    };
    // clang-format on
    return formats;
}

std::vector<Demo> list_demos() {
    std::vector<Demo> demos;
    for (const Format& format : get_formats()) {
        if (const auto* opener = std::get_if<SchemeOpener>(&format.open))
            demos.insert(demos.end(), opener->demos.begin(), opener->demos.end());
    }
    return demos;
}

const SchemeOpener* find_scheme_opener(std::string_view uri) {
    for (const Format& format : get_formats()) {
        const auto* opener = std::get_if<SchemeOpener>(&format.open);
        if (opener != nullptr && uri.starts_with(opener->uri_prefix)) return opener;
    }
    return nullptr;
}

}  // namespace cairn
