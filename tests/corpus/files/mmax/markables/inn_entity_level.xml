<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE markables SYSTEM "markables.dtd">
<markables xmlns="www.comp.leeds.ac.uk/markert/entity">
<markable id="markable_1" span="word_1..word_3" mention="yes" information_status="new"/>
<markable id="markable_2" span="word_1..word_2" mention="world_knowledge_or_text"/>
<markable id="markable_3" span="word_11..word_12" mention="yes" mediated_type="bridging" bridge_type="part_attrib_of" bridged_from="markable_1" second_bridge_type="other" second_bridged_from="markable_2" third_bridge_type="nonapp" third_bridged_from="empty"/>
<markable id="markable_4" span="word_14..word_15" mention="yes" mediated_type="bridging" bridge_type="event" bridged_from="markable_5"/>
<markable id="markable_5" span="word_6" mention="no"/>
<markable id="markable_6" span="word_9" mention="yes" information_status="old"/>
</markables>
