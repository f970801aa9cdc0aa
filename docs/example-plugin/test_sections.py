from rkhs_studio.plugin.conformance import check_kernel, check_topic


def test_the_plugin_conforms():
    check_topic("sections")
    check_kernel("cauchy")
