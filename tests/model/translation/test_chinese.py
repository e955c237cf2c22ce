import pytest

from chronoglot.model.translation.instruct.chinese_names import keeps_names, with_true_names
from chronoglot.model.translation.instruct.questions import with_plain_amounts

is_word = {"Canadian", "Beijing"}.__contains__


@pytest.mark.parametrize(
    ("chinese", "draft", "expected"),
    [
        ("副局长马小虎表示。", "Ma Xiaotao said.", "Ma Xiaohu said."),
        ("临夏县发生洪水。", "Linshan County flooded.", "Linxia County flooded."),
        (
            "曾春亮在山砀镇见到桂高平。",
            "Chen Xiangliang met Guo Gaoping in Shangang.",
            "Zeng Chunliang met Gui Gaoping in Shandang.",
        ),
        ("上周发生洪水。", "Lanzhou flooded.", ""),
        ("村民高兴地说。", "The villager Yang Rui said.", ""),
        ("王毅说。", "Wang Yi and Wang Li said.", ""),
        ("吕小军从西安到重庆。", "Xiaojun Lü went from Xi'an to Chongqing.", None),
        ("加拿大总理和奥巴马在香港。", "The Canadian premier and Obama are in Hong Kong.", None),
        ("勒庞会见金正恩。", "Le Pen met Kim Jong-un.", None),
    ],
)
def test_a_made_up_name_is_put_right_or_refused(chinese, draft, expected):
    assert with_true_names(chinese, draft, is_word) == (draft if expected is None else expected)


@pytest.mark.parametrize(
    ("chinese", "is_kept"), [("欧阳丽说。", True), ("Ouyang Li说。", True), ("杨瑞说。", False)]
)
def test_a_name_in_pinyin_keeps_its_sound_in_chinese(chinese, is_kept):
    assert keeps_names("Ouyang Li said.", chinese, is_word) == is_kept


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("损失1.2亿元，3万人撤离", "损失120,000,000元，30,000人撤离"),
        ("2.5万亿", "2,500,000,000,000"),
        ("1亿2000万", "1亿2000万"),
        ("3至5万人", "3至5万人"),
    ],
)
def test_amounts_are_written_out(text, plain):
    assert with_plain_amounts(text) == plain
