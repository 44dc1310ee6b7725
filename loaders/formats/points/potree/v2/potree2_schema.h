#pragma once

#include "loaders/formats/points/potree/v2/potree2_columns.h"
#include "loaders/io/codec/json.h"
#include "octree/reader/point_reader.h"
#include "octree/tree/tree_source.h"

namespace cairn {

/// The record layout of Potree 2.0 output, restricted to what the Potree web viewer can read.
class Potree2Schema {
public:
    Potree2Schema(const PointReader::Description& source, const TreeInfo& info);

    /// The fields use Cairn attribute names.
    const RecordLayout& get_layout() const { return layout_; }
    const std::vector<ColumnGroup>& get_groups() const { return groups_; }

    /// Returns true if float64 positions are also stored, because 32-bit quantization would be lossy.
    bool has_exact_positions() const { return has_exact_positions_; }

    Bytes convert_records(const Bytes& source_records) const;

    /// Returns the "attributes" array of metadata.json. `ranges` has one element per field of the layout.
    Json describe_attributes(std::span<const Interval> ranges) const;

private:
    void add_positions(const PointReader::Description& source, const TreeInfo& info);
    void add_group(ColumnGroup::Kind kind, std::span<const Attribute> attributes);

    RecordLayout source_layout_;
    RecordLayout layout_;
    std::vector<ColumnGroup> groups_;
    bool has_exact_positions_ = false;
};

}  // namespace cairn
