#include "app/engine/document/document.h"

#include "loaders/io/file_system.h"

#include <gtest/gtest.h>

namespace cairn::test {
namespace {

struct DocumentTest : testing::Test {
    FileSystem file_system;
    Scene scene{file_system, {}};
    Document document{scene, {}};

    /// Returns true if `command` increased the revision.
    bool execute_command(DocumentCommand command) {
        const std::uint64_t previous_revision = document.get_revision();
        document.execute(std::move(command));
        return document.get_revision() > previous_revision;
    }

    void set_profile_width(double width) {
        Markup markup = document.get_markup();
        markup.profile_width = width;
        document.execute(SetMarkup{markup});
    }

    void set_gamma(double gamma) {
        Settings settings = document.get_settings();
        settings.gamma = gamma;
        document.execute(SetSettings{settings});
    }

    /// Loads a project with one hidden layer, which is not opened.
    std::uint64_t load_hidden_layer() {
        Project project;
        project.layers = {{{"missing.las"}, {}, false}};
        document.execute(LoadProject{project});
        return scene.get_layers().front().id;
    }

    static Clip make_slice() {
        Clip clip;
        clip.height_range = {1, 2};
        return clip;
    }
};

TEST_F(DocumentTest, RevisionIncreasesOnlyIfCommandChangesState) {
    Settings settings;
    settings.gamma = 2;
    Markup markup;
    markup.profile_width = 3;
    for (const DocumentCommand& command : std::vector<DocumentCommand>{
             SetSettings{settings}, SetMarkup{markup}, SetClip{make_slice()}, FinishEdit{}, UndoEdit{}, RedoEdit{},
             SetFilter{}, MarkSaved{"a.cairn"}, MarkUnsaved{"a.cairn"}}) {
        EXPECT_TRUE(execute_command(command)) << "command index " << command.index();
        EXPECT_FALSE(execute_command(command)) << "command index " << command.index();
    }
    EXPECT_EQ(document.get_settings(), settings);
    EXPECT_EQ(document.get_markup(), markup);
}

TEST_F(DocumentTest, LayerCommandsChangeProjectAndRevision) {
    const std::uint64_t layer_id = load_hidden_layer();
    EXPECT_TRUE(execute_command(SetLayerVisibility{layer_id, true}));
    EXPECT_TRUE(document.to_project().layers.at(0).is_visible);

    ReadOptions read_options;
    read_options.voxel_size = 2;
    EXPECT_TRUE(execute_command(ReopenLayer{layer_id, {"moved.las"}, read_options}));
    EXPECT_EQ(document.to_project().get_all_uris(), std::vector<std::string>{"moved.las"});
    EXPECT_EQ(document.to_project().layers.at(0).read_options.voxel_size, 2);

    EXPECT_TRUE(execute_command(CloseLayer{layer_id}));
    EXPECT_FALSE(execute_command(CloseLayer{layer_id}));
    EXPECT_TRUE(document.to_project().layers.empty());

    EXPECT_TRUE(execute_command(OpenSources{{"missing.las"}}));
    EXPECT_EQ(document.to_project().layers.size(), 1U);
}

TEST_F(DocumentTest, UpAxisIsUndoable) {
    const std::uint64_t layer_id = load_hidden_layer();
    EXPECT_TRUE(execute_command(SetLayerUpAxis{layer_id, UpAxis::y}));
    EXPECT_FALSE(execute_command(SetLayerUpAxis{layer_id, UpAxis::y}));
    EXPECT_EQ(scene.get_level_axes()[2], glm::dvec3(0, 1, 0));
    EXPECT_TRUE(execute_command(UndoEdit{}));
    EXPECT_EQ(document.to_project().layers.front().up_axis, std::nullopt);
    EXPECT_FALSE(document.can_undo());
    EXPECT_TRUE(execute_command(RedoEdit{}));
    EXPECT_EQ(scene.get_up_axis(), UpAxis::y);
}

TEST_F(DocumentTest, ChangesUntilFinishEditFormOneUndoStep) {
    for (const double width : {1, 2, 3}) set_profile_width(width);
    document.execute(SetClip{make_slice()});
    EXPECT_FALSE(document.can_undo());
    document.execute(FinishEdit{});
    EXPECT_TRUE(document.can_undo());

    document.execute(UndoEdit{});
    EXPECT_EQ(document.get_markup(), Markup{});
    EXPECT_FALSE(document.get_settings().filter.clip.is_set());
    EXPECT_FALSE(document.can_undo());

    document.execute(RedoEdit{});
    EXPECT_EQ(document.get_markup().profile_width, 3);
    EXPECT_TRUE(document.get_settings().filter.clip.has_slice());
    EXPECT_FALSE(document.can_redo());
}

TEST_F(DocumentTest, UndoFinishesCurrentEditAndNewEditClearsRedo) {
    set_profile_width(1);
    document.execute(FinishEdit{});
    set_profile_width(2);
    document.execute(UndoEdit{});
    EXPECT_EQ(document.get_markup().profile_width, 1);
    EXPECT_TRUE(document.can_redo());

    set_profile_width(3);
    document.execute(RedoEdit{});
    EXPECT_EQ(document.get_markup().profile_width, 3);
    EXPECT_FALSE(document.can_redo());
}

TEST_F(DocumentTest, UndoLeavesDisplaySettingsUnchanged) {
    set_gamma(2);
    document.execute(FinishEdit{});
    EXPECT_FALSE(document.can_undo());
    set_profile_width(1);
    set_gamma(3);
    document.execute(UndoEdit{});
    EXPECT_EQ(document.get_settings().gamma, 3);
}

TEST_F(DocumentTest, SettingsAndLayersAreUnsavedChangesOnlyWithProjectFile) {
    const std::uint64_t layer_id = load_hidden_layer();
    document.execute(MarkSaved{});
    set_gamma(2);
    EXPECT_FALSE(document.has_unsaved_changes());
    set_profile_width(1);
    EXPECT_TRUE(document.has_unsaved_changes());
    document.execute(UndoEdit{});
    EXPECT_FALSE(document.has_unsaved_changes());

    document.execute(MarkSaved{"a.cairn"});
    EXPECT_TRUE(document.get_file_path().is_absolute());
    set_gamma(3);
    EXPECT_TRUE(document.has_unsaved_changes());
    set_gamma(2);
    EXPECT_FALSE(document.has_unsaved_changes());
    document.execute(CloseLayer{layer_id});
    EXPECT_TRUE(document.has_unsaved_changes());
}

TEST_F(DocumentTest, LoadProjectKeepsMachineSettingsAndClearsUndoHistory) {
    Settings settings;
    settings.rasterizer = "cpu";
    settings.gamma = 2;
    document.execute(SetSettings{settings});
    set_profile_width(1);
    document.execute(FinishEdit{});

    EXPECT_TRUE(execute_command(LoadProject{}));
    EXPECT_EQ(document.get_settings().rasterizer, "cpu");
    EXPECT_FALSE(document.can_undo());
    EXPECT_EQ(document.to_project(), Project{});
}

}  // namespace
}  // namespace cairn::test
