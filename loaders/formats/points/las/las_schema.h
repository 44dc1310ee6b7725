#pragma once

#include "loaders/formats/common/point_writer.h"
#include "loaders/formats/points/las/las_header.h"

namespace cairn {

/// Maps the attributes of an arbitrary layout to LAS point records.
struct LasSchema {
    struct FieldMapping {
        std::string source_name;
        Field field;
        /// True if no extra bytes field duplicates the value, so an out-of-range value would be lost.
        bool needs_range_check = false;
    };

    LasHeader header;  ///< Holds the point format, record length, scale, offset and extra bytes VLR.
    RecordLayout layout;
    std::vector<FieldMapping> mappings;
};

/// Returns the range of values that `field` can store.
Interval get_representable_range(const Field& field);

/// Positions stored as int32 keep their scale and offset. Other positions keep their decimal precision as far as 32
/// bits allow. An attribute that its standard field cannot store exactly is approximated there and also stored
/// losslessly in the extra bytes field NAME_exact.
LasSchema make_las_schema(const WriterContext& context);

}  // namespace cairn
