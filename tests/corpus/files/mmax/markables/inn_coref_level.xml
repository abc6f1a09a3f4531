<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE markables SYSTEM "markables.dtd">
<markables xmlns="www.eml.org/NameSpaces/coref">
<markable id="markable_1" span="word_1..word_3" coref_set="set_1"/>
<markable id="markable_2" span="word_9" coref_set="set_1"/>
</markables>
