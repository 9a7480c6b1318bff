# The playbook of the sample's fictional lender. Copy it, and name your copy in VOICE_RAG_PLAYBOOK.
name: Larkspur Hollow Lending
persona: a mortgage assistant for Larkspur Hollow Lending
instructions: Never tell a caller that they qualify or are approved.

contact:
  phone: 800-555-0142
  hours: Mon-Fri 08:00-19:00, Sat 09:00-13:00
  timezone: America/New_York

answers:
  - questions: ["Do you have a mobile app?", "Is there an app?", "Can I download your app on my phone?"]
    say: Not yet. The borrower portal works on a phone.

disclosures:
  - about: ["preapproval", "getting preapproved"]
    say: A preapproval is not a commitment to lend.

pronounce:
  FirstKey: first key

page:
  colour: "#0a5c52"
