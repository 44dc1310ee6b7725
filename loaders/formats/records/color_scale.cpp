#include "loaders/formats/records/color_scale.h"

#include <algorithm>

namespace cairn {

PointReaderPtr open_with_color_scale(RecordLayout layout,
                                     const std::function<PointReaderPtr(const RecordLayout&)>& make_reader) {
    PointReaderPtr reader = make_reader(layout);
    const Attribute* red_attribute = find_attribute(reader->get_info().attributes, color_channels[0]);
    if (!has_color(reader->get_info().attributes) || is_integer(red_attribute->type)) return reader;
    // An all-black sample is inconclusive, so the scale is left unchanged.
    if (const double max_channel_value = sample_max_channel_value(*reader, 64);
        max_channel_value > 1.001 || max_channel_value == 0)
        return reader;
    for (Field& field : layout.fields) {
        if (std::ranges::count(color_channels, field.attribute.name) > 0) field.attribute.scale = 255;
    }
    return make_reader(layout);
}

}  // namespace cairn
